#include "analyzer/input/run.h"
#include "analyzer/mutate/batch.h"
#include "analyzer/words/shell_words.h"
#include "tests/support/suite.h"

static Batch batch_of(Bytes packet, size_t count)
{
    Seed seed;
    seed_init(&seed);
    Error error;
    assert_true(run_bytes(&(InputOptions){}, packet, seed_sink(&seed), &(Outcome){}, &error));
    Batch batch;
    assert_true(batch_make(&seed, &(BatchOptions){.count = count}, &batch, &error));
    seed_free(&seed);
    return batch;
}

TEST(no_rule_comes_twice_before_every_one_has_come)
{
    const Bytes packets[] = {game_init(), game_layer(), game_noise(1, 300, 1, "wide"),
                             LITERAL("\x84\x01\x85")};
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        Batch batch = batch_of(packets[i], 700);
        assert_int_equal(batch.mutants.count, 700);
        size_t hits[FINDING_COUNT + 1] = {};
        bool repeating = false;
        FOR_EACH (mutant, batch.mutants) {
            bool is_new = hits[mutant_rule(mutant)]++ == 0;
            assert_false(is_new && repeating);
            repeating |= !is_new;
        }
        assert_true(hits[FINDING_SPRITE_TOO_LARGE] && hits[FINDING_NONE]);
        batch_free(&batch);
    }
}

TEST(the_unchanged_excerpt_is_small_and_keeps_the_encoding)
{
    Batch batch = batch_of(game_noise(7, 200, 200, "big"), 1);
    Bytes excerpt = buffer_bytes(&batch.unchanged.bytes);
    assert_in_range(excerpt.size, 100, 1200);
    assert_memory_equal(excerpt.data + 10, "\x01\x07\x00", 3);
    batch_free(&batch);
}

static void assert_words(const char *line, const char *wanted)
{
    Words words = {};
    assert_true(words_split(line, &words, &(Error){}));
    Words filled = words_with_path(&words, "a {}");
    Buffer got = {};
    for (char **word = filled.items; *word; word++)
        buffer_printf(&got, "<%s>", *word);
    assert_string_equal(buffer_text(&got), wanted);
    buffer_free(&got);
    words_free(&filled);
    words_free(&words);
}

TEST(a_command_is_split_as_a_shell_would_but_not_expanded)
{
    assert_words("  node\tx.js ", "<node><x.js><a {}>");
    assert_words("d --in={} {}{}", "<d><--in=a {}><a {}a {}>");
    assert_words("a'b c'\"d e\" '' f\\ g {}", "<ab cd e><><f g><a {}>");
    assert_words("'\\' \"\\\"\\n\" $HOME;* {}", "<\\><\"\\n><$HOME;*><a {}>");
}

SUITE(CASE(no_rule_comes_twice_before_every_one_has_come),
      CASE(the_unchanged_excerpt_is_small_and_keeps_the_encoding),
      CASE(a_command_is_split_as_a_shell_would_but_not_expanded))
