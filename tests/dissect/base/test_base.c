#include <brotli/encode.h>
#include <zstd.h>

#include "dissect/base/cursor.h"
#include "dissect/base/id_groups.h"
#include "dissect/base/limits.h"
#include "dissect/base/ranking.h"
#include "dissect/base/table.h"
#include "dissect/base/url.h"
#include "dissect/codec/decoder.h"
#include "dissect/codec/json_tree.h"
#include "tests/support/suite.h"

TEST(a_cursor_yields_zeros_past_the_end)
{
    Cursor cursor = cursor_of(make_hex("0102 0304 ac02 05"));
    assert_int_equal(cursor_u16le(&cursor), 0x0201);
    assert_int_equal(cursor_u16be(&cursor), 0x0304);
    assert_int_equal(cursor_varint(&cursor), 300);
    assert_false(cursor.overrun);
    assert_int_equal(cursor_u16le(&cursor) + cursor_u8(&cursor), 0);
    assert_true(cursor.overrun && cursor_part(&cursor, 0).overrun);
    cursor = cursor_of(make_hex("8080808080 01"));
    assert_true(cursor_varint(&cursor) > UINT32_MAX);
    assert_true(unzigzag(3) == -2);
}

static size_t read_counted(void *seen, Bytes bytes)
{
    Cursor cursor = cursor_of(bytes);
    for (size_t used = 0;; used = bytes.size - cursor.left) {
        Bytes record = cursor_bytes(&cursor, cursor_u16le(&cursor));
        if (cursor.overrun)
            return used;
        buffer_add(seen, JOIN(make_le(record.size, 2), record));
    }
}

TEST(records_survive_any_cuts)
{
    for (int round = 0; round < 30; round++) {
        Buffer *stream = arena_buffer(), *seen = arena_buffer(), *carry = arena_buffer();
        for (int i = 0; i < 20; i++) {
            size_t size = dice_below(dice_below(2) ? 9 : 9000);
            buffer_add(stream, JOIN(make_le(size, 2), dice_bytes(size)));
        }
        for (Bytes rest = buffer_bytes(stream); rest.size;) {
            Bytes piece = bytes_head(rest, dice_below(dice_below(2) ? 5 : 20000));
            buffer_feed_records(carry, piece, read_counted, seen);
            rest = bytes_skip(rest, piece.size);
        }
        assert_true(bytes_equal(buffer_bytes(seen), buffer_bytes(stream)) && carry->size == 0);
    }
}

typedef struct {
    uint32_t key, value;
} Pair;

static int by_key(const void *a, const void *b)
{
    return ORDER(((const Pair *)a)->key, ((const Pair *)b)->key);
}

TEST(a_table_agrees_with_an_array)
{
    Table table = TABLE_OF(Pair);
    uint32_t values[500] = {};
    for (uint32_t step = 1; step < 50000; step++) {
        uint32_t key = dice_below(COUNT_OF(values));
        const Pair *found = table_find(&table, &key);
        assert_int_equal(found ? found->value : 0, values[key]);
        values[key] = dice_below(2) ? step : 0;
        if (values[key])
            ((Pair *)table_obtain(&table, &key, nullptr))->value = step;
        else
            table_remove(&table, &key);
        if (step % 5000 == 0) {
            table_sort(&table, by_key);
            assert_true(by_key(table_at(&table, 0), table_at(&table, 1)) < 0);
        }
    }
    table_clear(&table);
}

TEST(an_id_table_copies_and_lists_its_records)
{
    IdTable table = {};
    *(int *)id_table_obtain(&table, 7, sizeof(int)) = 1;
    *(int *)id_table_obtain(&table, 65535, sizeof(int)) = 2;
    assert_null(id_table_find(&table, 3000, sizeof(int)));
    IdTable copy = id_table_copy(&table, sizeof(int));
    id_table_clear(&table);
    int sum = 0;
    const int *record;
    for (uint32_t at = 0; (record = id_table_next(&copy, &at, sizeof(int)));)
        sum += *record;
    assert_int_equal(sum, 3);
    assert_int_equal(*(int *)id_table_find(&copy, 65535, sizeof(int)), 2);
    id_table_clear(&copy);
}

TEST(id_groups_keep_neighbours_and_strangers_apart)
{
    static const uint16_t ids[] = {0, 1, 31, 32, 33, 4000, 65535, 2, 64};
    IdGroups groups = {};
    assert_null(id_groups_find(&groups, 0, sizeof(uint32_t)));
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        *(uint32_t *)id_groups_obtain(&groups, ids[i], sizeof(uint32_t)) = ids[i] + 1U;
    IdFinger finger = id_finger(&groups);
    size_t found = 0;
    for (uint32_t id = 0; id < ID_COUNT; id++) {
        const uint32_t *record = id_finger_find(&finger, (uint16_t)id, sizeof *record);
        assert_true(!record || *record == 0 || *record == id + 1);
        found += record && *record;
    }
    assert_int_equal(found, COUNT_OF(ids));
    id_groups_clear(&groups);
}

TEST(an_id_table_grows_with_the_ids_in_use)
{
    for (uint32_t step = 1; step <= 4096; step *= 8) {
        IdTable table = {};
        for (uint32_t id = 0; id < ID_COUNT; id += step)
            *(uint32_t *)id_table_obtain(&table, (uint16_t)id, sizeof id) = id;
        assert_in_range(table.slot_count, ID_COUNT / step, 2 * ID_COUNT / step);
        for (uint32_t id = 0; id < ID_COUNT; id++) {
            const uint32_t *record = id_table_find(&table, (uint16_t)id, sizeof id);
            assert_true(id % step ? !record : record && *record == id);
        }
        id_table_clear(&table);
    }
}

static Bytes compressed_by(Codec codec, Bytes plain)
{
    size_t size = plain.size + 1000;
    uint8_t *out = buffer_room(arena_buffer(), size);
    if (codec == CODEC_BROTLI)
        BrotliEncoderCompress(2, 20, BROTLI_MODE_GENERIC, plain.size, plain.data, &size, out);
    else if (codec == CODEC_ZSTD)
        size = ZSTD_compress(out, size, plain.data, plain.size, 1);
    else
        return make_deflated(plain, codec == CODEC_GZIP ? 31 : codec == CODEC_ZLIB ? 15 : -15);
    return bytes_of(out, size);
}

TEST(each_codec_streams_stops_at_a_limit_and_refuses_junk)
{
    Bytes plain = make_repeated(dice_bytes(300), 400);
    for (Codec codec = CODEC_GZIP; codec <= CODEC_ZSTD; codec++) {
        Bytes packed = compressed_by(codec, plain), rest = JOIN(packed, LITERAL("tail"));
        Buffer *out = arena_buffer();
        assert_int_equal(decode_whole(codec, &rest, out, MIB, nullptr), DECODE_END);
        assert_true(bytes_equal(buffer_bytes(out), plain) && bytes_is(rest, "tail"));

        Decoder *decoder = decoder_new(codec, nullptr);
        out->size = 0;
        for (size_t i = 0; i < packed.size; i++)
            assert_int_equal(decoder_drain(decoder, &(Bytes){packed.data + i, 1}, out, MIB),
                             i + 1 < packed.size ? DECODE_MORE : DECODE_END);
        assert_true(bytes_equal(buffer_bytes(out), plain));
        decoder_free(decoder);

        out->size = 0;
        assert_int_equal(decode_whole(codec, &packed, out, 1000, nullptr), DECODE_MORE);
        assert_int_equal(out->size, 1000);
        Bytes junk = make_repeated(LITERAL("\xff"), 40);
        assert_int_equal(decode_whole(codec, &junk, out, MIB, nullptr), DECODE_CORRUPT);
    }
}

TEST(reads_utf16_by_its_mark)
{
    Bytes text = make_hex("fffe 6100 e900 3dd8 00de"), broken = make_hex("feff 0061 d83d 0061");
    Buffer *out = arena_buffer();
    assert_int_equal(codec_by_magic(text), CODEC_UTF16);
    decode_whole(CODEC_UTF16, &text, out, MIB, nullptr);
    assert_string_equal(buffer_text(out), "a\u00e9\U0001f600");
    assert_int_equal(decode_whole(CODEC_UTF16, &broken, out, MIB, nullptr), DECODE_CORRUPT);
}

static const char *through(void (*add)(Buffer *out, Bytes text), const char *text)
{
    Buffer *out = arena_buffer();
    add(out, bytes_of_text(text));
    return buffer_text(out);
}

TEST(text_from_the_wire_cannot_drive_a_terminal)
{
    static const char *const broken[] = {"c0af", "e08080", "eda080", "f4908080",
                                         "e282", "80",     "c328"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_false(utf8_is_valid(make_hex(broken[i])));
    assert_true(utf8_is_valid(make_hex("00 7f c280 efbfbf f48fbfbf")));
    assert_string_equal(through(text_escape, "\033[2J\n\xc2\x9b\xe2\x80\xa8\xff\u00e9"),
                        "\\x1b[2J\\n\\u009b\\u2028\\xff\u00e9");
    assert_string_equal(
        text_quote(make_repeated(LITERAL("\u00e9"), 99)).text,
        phrase("'%.*s...'", PRINT_BYTES(make_repeated(LITERAL("\u00e9"), 24))).text);
    assert_string_equal(through(text_fold_digits, "cog 12.7b"), "cog #.#b");
}

static void add_hidden_path(Buffer *out, Bytes url)
{
    url_add_target(out, url_parse(url).target, false);
}

TEST(hides_secrets_in_urls)
{
    assert_string_equal(through(add_hidden_path, "wss://me:pw@host/p?name=a&token=b&slot=2&word#c"),
                        "/p?name=a&token=***&slot=2&***");
    assert_string_equal(through(add_hidden_path, "ws://host?name=a;token=b&empty="),
                        "/?name=a;token=***&***");
    assert_string_equal(through(add_hidden_path, "/a;jsessionid=x/b;word?c2VjcmV0cw=="),
                        "/a;jsessionid=***/b;***?***");
    assert_string_equal(through(url_add_bare_path, "/a;jsessionid=x/b?c=/d"), "/a/b");
    assert_true(bytes_is(url_parse(LITERAL("ws://me:p@w@host:80/a@b")).authority, "host:80"));
}

TEST(reads_numbers_and_base64)
{
    int64_t value;
    assert_true(text_to_integer(LITERAL("-42"), &value) && value == -42);
    assert_false(text_to_integer(LITERAL("-"), &value) || text_to_integer(LITERAL("4x"), &value));
    assert_true(json_text_to_integer(LITERAL("7e2"), &value) && value == 700);
    assert_false(json_text_to_integer(LITERAL("7.5"), &value));
    assert_false(json_text_to_integer(LITERAL("1e999"), &value));
    Buffer *out = arena_buffer();
    assert_true(text_decode_base64(out, LITERAL("aGVs\nbG8=")));
    assert_string_equal(buffer_text(out), "hello");
    assert_false(text_decode_base64(out, LITERAL("aGVs-bG8")));
    assert_false(text_decode_base64(out, LITERAL("aGV")) ||
                 text_decode_base64(out, LITERAL("aG!s")));
}

static const char *json_complaint(Bytes text)
{
    static Phrase error;
    JsonTree tree = {};
    bool parsed = json_tree_parse(&tree, text, &error);
    json_tree_clear(&tree);
    return parsed ? "" : error.text;
}

static Bytes nested(size_t depth)
{
    return JOIN(make_repeated(LITERAL("["), depth), make_repeated(LITERAL("]"), depth));
}

TEST(json_errors_give_their_place_and_nesting_stops_at_64)
{
    assert_non_null(strstr(json_complaint(LITERAL("{\n \"a\": ?}")), "line 2, column 7"));
    assert_non_null(strstr(json_complaint(LITERAL("[1,")), "ends before"));
    assert_string_equal(json_complaint(nested(LIMIT_NESTING)), "");
    assert_non_null(strstr(json_complaint(nested(LIMIT_NESTING + 1)), "nested more than 64"));
}

TEST(a_json_tree_is_read_in_any_order)
{
    JsonTree tree = {};
    Phrase error;
    int64_t value;
    assert_true(
        json_tree_parse(&tree, LITERAL("{\"a\":1,\"b\":[{},[null],\"x\"],\"a\":2}"), &error));
    const JsonNode *root = json_tree_root(&tree);
    assert_true(json_integer(json_member(root, "a"), &value) && value == 2);
    assert_true(bytes_is(json_string(json_element(json_member(root, "b"), 2)), "x"));
    assert_null(json_element(json_member(root, "c"), 0));
    json_tree_clear(&tree);
}

TEST(no_two_findings_share_a_code)
{
    for (FindingCode code = 0; code < FINDING_COUNT; code++)
        for (FindingCode other = 0; other < code; other++)
            assert_string_not_equal(finding_kinds[code].code, finding_kinds[other].code);
}

static int by_value_then_key(const void *left, const void *right, void *)
{
    const Pair *a = left, *b = right;
    return a->value != b->value ? ORDER(a->value, b->value) : ORDER(a->key, b->key);
}

static void count_release(void *, void *released)
{
    ++*(size_t *)released;
}

TEST(a_ranking_agrees_with_a_full_sort_and_releases_all_that_it_took)
{
    static const RankingRules rules = {sizeof(Pair), by_value_then_key, count_release};
    Pair all[500];
    size_t added = 0, released = 0;
    Ranking ranking = {&rules, &released, 7};
    for (uint32_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = (Pair){i, dice_below(50)};
        if (ranking_admits(&ranking, &all[i])) {
            ranking_add(&ranking, &all[i]);
            added++;
        }
        assert_true(ranking.count < 14);
    }
    ranking_settle(&ranking);
    qsort_r(all, COUNT_OF(all), sizeof *all, by_value_then_key, nullptr);
    assert_true(ranking.cut && ranking.count == 7);
    assert_memory_equal(ranking_at(&ranking, 0), all, 7 * sizeof *all);
    ranking_free(&ranking);
    assert_int_equal(released, added);
}

TEST(a_zlib_checksum_is_checked_however_the_stream_is_cut)
{
    Bytes sound = make_deflated(dice_bytes(300), 15);
    for (size_t flipped = 0; flipped <= 4; flipped++) {
        Bytes stream = flipped ? make_flipped(sound, sound.size - flipped, 1) : sound;
        for (size_t cut = stream.size - 8; cut < stream.size; cut++) {
            Decoder *decoder = decoder_new(CODEC_ZLIB, nullptr);
            Bytes head = bytes_head(stream, cut),
                  rest = JOIN(bytes_skip(stream, cut), LITERAL("more"));
            assert_int_equal(decoder_drain(decoder, &head, arena_buffer(), 999), DECODE_MORE);
            assert_int_equal(decoder_drain(decoder, &rest, arena_buffer(), 999),
                             flipped ? DECODE_CORRUPT : DECODE_END);
            decoder_free(decoder);
        }
    }
}

SUITE(CASE(a_cursor_yields_zeros_past_the_end), CASE(records_survive_any_cuts),
      CASE(a_table_agrees_with_an_array), CASE(an_id_table_copies_and_lists_its_records),
      CASE(id_groups_keep_neighbours_and_strangers_apart),
      CASE(an_id_table_grows_with_the_ids_in_use),
      CASE(each_codec_streams_stops_at_a_limit_and_refuses_junk), CASE(reads_utf16_by_its_mark),
      CASE(text_from_the_wire_cannot_drive_a_terminal), CASE(hides_secrets_in_urls),
      CASE(reads_numbers_and_base64), CASE(json_errors_give_their_place_and_nesting_stops_at_64),
      CASE(a_json_tree_is_read_in_any_order), CASE(no_two_findings_share_a_code),
      CASE(a_ranking_agrees_with_a_full_sort_and_releases_all_that_it_took),
      CASE(a_zlib_checksum_is_checked_however_the_stream_is_cut))
