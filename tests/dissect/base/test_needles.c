#include "dissect/base/needles.h"
#include "dissect/base/secrets.h"
#include "tests/support/suite.h"

enum {
    MOST_NEEDLES = 12,
};

/* Two letters, so that needles begin and hold one another. */
static Bytes random_word(size_t size)
{
    Buffer *word = arena_buffer();
    while (word->size < size)
        buffer_add_byte(word, dice_below(6) ? 'a' : 'b');
    return buffer_bytes(word);
}

static Bytes found_one_by_one(const Bytes *words, size_t count, Bytes text, size_t shortest)
{
    for (; text.size; text = bytes_skip(text, 1)) {
        size_t longest = 0;
        bool matches = false;
        for (size_t i = 0; i < count; i++) {
            size_t size = LESSER(words[i].size, text.size);
            while (memcmp(words[i].data, text.data, size) != 0)
                size--;
            matches |= size == words[i].size || size >= NEEDLE_TELLING_BYTES;
            longest = GREATER(longest, size);
        }
        if (matches && longest >= shortest)
            return bytes_head(text, longest);
    }
    return NO_BYTES;
}

TEST(all_at_once_finds_what_one_by_one_does)
{
    for (int round = 0; round < 5000; round++) {
        Needles needles = {};
        Bytes words[MOST_NEEDLES] = {};
        size_t count = 1 + dice_below(MOST_NEEDLES), shortest = dice_below(2) ? 4 : 16;
        for (size_t i = 0; i < count; i++) {
            words[i] = random_word(4 + dice_below(round % 2 ? 20 : 200));
            needles_add(&needles, words[i]);
        }
        Bytes text = JOIN(random_word(dice_below(20)), dice_bytes(dice_below(9)),
                          bytes_head(words[0], dice_below(200)), random_word(dice_below(20)));
        Bytes found = needles_find(&needles, text, shortest);
        Bytes expected = found_one_by_one(words, count, text, shortest);
        assert_int_equal(found.size, expected.size);
        assert_true(found.size == 0 || found.data == expected.data);
        needles_free(&needles);
        arena_clear();
    }
}

TEST(a_token_is_masked_whole_wherever_its_data_pauses)
{
    Bytes token = JOIN(LITERAL("Z9"), random_word(150));
    Bytes text = JOIN(make_repeated(LITERAL("-"), 200), token, LITERAL("-"));
    Secrets secrets = {};
    secrets_add_credential(&secrets, token);
    for (size_t pause = 0; pause < text.size; pause++) {
        Buffer *data = arena_buffer();
        buffer_add(data, text);
        size_t settled = secrets_mask_so_far(&secrets, data->data, pause, true);
        secrets_mask(&secrets, data->data + settled, data->size - settled, true);
        assert_memory_equal(data->data + 200, make_repeated(LITERAL("*"), token.size).data,
                            token.size);
    }
    secrets_free(&secrets);
}

SUITE(CASE(all_at_once_finds_what_one_by_one_does),
      CASE(a_token_is_masked_whole_wherever_its_data_pauses))
