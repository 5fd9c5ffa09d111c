#include "analyzer/repack/play.h"
#include "dissect/protocols/sprite/parse.h"
#include "tests/support/suite.h"

static const uint8_t black[32 * 32 * 4];

static size_t add(Play *play, const char *label)
{
    Bytes payload = game_snappy(bytes_of(black, sizeof black));
    SpriteReader reader =
        sprite_reader(game_sprite(1, 32, 32, ENCODING_SNAPPY, payload, label), DIALECT_V1);
    Message message;
    assert_int_equal(sprite_read(&reader, &message, 1), 1);
    play_add(play, &message);
    return message.size;
}

TEST(a_payload_is_repacked_once_and_counted_each_time)
{
    Play play;
    play_init(&play, &(RepackOptions){});
    size_t size = add(&play, "cog 1");
    add(&play, "cog 2");
    assert_int_equal(play.waiting.count, 1);
    assert_true(play_settle(&play));
    const PlayGroup *group = table_at(&play.groups, 0);
    uint64_t each = group->new_bytes / 2;
    assert_in_range(each, 20, size / 2);
    add(&play, "cog 33");
    assert_int_equal(play.waiting.count, 0);
    assert_string_equal(group->label, "cog #");
    assert_int_equal(group->old_bytes, size * 3 + 1);
    assert_int_equal(group->new_bytes, each * 3 + 1);
    play_free(&play);
}

TEST(labels_past_the_limit_share_a_group)
{
    Play play;
    play_init(&play, &(RepackOptions){});
    for (int i = 0; i < 4100; i++)
        add(&play, phrase("%c%c%c", 'a' + i % 26, 'a' + i / 26 % 26, 'a' + i / 676).text);
    assert_true(play_settle(&play));
    assert_int_equal(play.groups.count, 4097);
    const PlayGroup *last = table_at(&play.groups, 4096);
    assert_null(last->label);
    assert_int_equal(last->sprites, 4);
    play_free(&play);
}

SUITE(CASE(a_payload_is_repacked_once_and_counted_each_time),
      CASE(labels_past_the_limit_share_a_group))
