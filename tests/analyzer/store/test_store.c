/* The view's store: what comes back out of it, with and without a limit. */
#include "analyzer/store/estimates.h"
#include "analyzer/store/intake.h"
#include "analyzer/store/listing.h"
#include "analyzer/store/replay.h"
#include "dissect/protocols/sprite/protocol.h"
#include "dissect/session/detection.h"
#include "dissect/session/session.h"
#include "tests/support/suite.h"

static constexpr int64_t NO_DEADLINE = INT64_MAX;

typedef struct {
    Store *store;
    DissectOptions options;
    Dissector *dissector;
    Session *sessions[2];
    Nanos now;
} Rig;

static void release_rig(void *memory)
{
    Rig *rig = memory;
    session_close(rig->sessions[0]);
    session_close(rig->sessions[1]);
    dissector_free(rig->dissector);
    store_free(rig->store);
    free(rig);
}

/* Two Sprite v1 connections, 1 and 2. */
static Rig *rig_new(uint64_t limit)
{
    Rig *rig = arena_adopt(NEW(Rig), release_rig);
    rig->store = store_new(&(Error){});
    assert_non_null(rig->store);
    store_limit(rig->store, limit);
    rig->dissector = dissector_new(&rig->options, store_sink(rig->store));
    for (size_t i = 0; i < 2; i++) {
        rig->sessions[i] = session_open(rig->dissector, ORIGIN_HAR, (Stamp){});
        session_upgrade(rig->sessions[i], &protocol_sprite_v1, 0);
    }
    return rig;
}

static void deliver(Rig *rig, uint32_t connection, Bytes bytes)
{
    rig->now += 10 * MILLISECOND;
    session_packet(rig->sessions[connection - 1], &(Packet){bytes, {0, rig->now}});
}

static void release_listing(void *listing)
{
    listing_free(listing);
}

static void release_replay(void *replay)
{
    replay_free(replay);
}

/* A deadline that has passed, so that every step is resumed from the last. */
static Listing *listed(const Rig *rig, const RowSource *source, Scope scope, Query query)
{
    Listing *listing = listing_new(source, rig->store, scope, query, &(Error){});
    assert_non_null(listing);
    while (!listing_work(listing, 0))
        assert_true(listing_progress(listing) < 1);
    return arena_adopt(listing, release_listing);
}

/* Each connection gets a layer and then packets of one object, whose x counts from 0. */
static void count_up(Rig *rig, int from, int to)
{
    for (int x = from; x < to; x++)
        for (uint32_t connection = 1; connection <= 2; connection++)
            deliver(rig, connection, JOIN(x ? NO_BYTES : game_layer(), game_object(1, x)));
}

TEST(packets_come_back_as_they_went_in_while_the_spool_wraps)
{
    Rig *rig = rig_new(700 * KIB);
    Bytes sent[300];
    PacketReader reader = packet_reader(rig->store);
    for (size_t i = 0; i < COUNT_OF(sent); i++) {
        sent[i] = dice_bytes(i % 50 == 7 ? 300 * KIB : dice_below(9000));
        deliver(rig, 1 + i % 2, sent[i]);
        for (uint64_t key = rig->store->packets.first; key <= i; key += 1 + dice_below(9)) {
            const Packet *packet = packet_reader_load(&reader, key);
            assert_true(bytes_equal(packet->bytes, sent[key]));
            assert_int_equal(packet->number, key / 2 + 1);
        }
    }
    assert_true(rig->store->packets.first > 150);
    assert_null(packet_reader_load(&reader, rig->store->packets.first - 1));
    deliver(rig, 1, make_zeros(MIB));
    assert_int_equal(rig->store->packets_left_out, 1);
    assert_int_equal(rig->store->packets.end, COUNT_OF(sent));
    packet_reader_free(&reader);
}

TEST(any_message_is_found_past_empty_and_huge_packets)
{
    Rig *rig = rig_new(NO_SPOOL_LIMIT);
    deliver(rig, 1, NO_BYTES);
    deliver(rig, 1, make_repeated(make_hex("04"), 150000));
    deliver(rig, 1, NO_BYTES);
    deliver(rig, 1, JOIN(game_layer(), game_object(9, 5)));
    PacketReader reader = packet_reader(rig->store);
    assert_int_equal(packet_reader_message(&reader, 150002)->object.id, 9);
    for (uint64_t key = 149999; key < 150000; key -= 29999)
        assert_int_equal(packet_reader_message(&reader, key)->offset, key);
    assert_null(packet_reader_message(&reader, 150003));
    packet_reader_free(&reader);
}

TEST(a_filter_keeps_up_with_new_and_dropped_rows)
{
    Rig *rig = rig_new(1000 * LEAST_SPOOL_CHARGE);
    count_up(rig, 0, 400);
    Listing *listing = listed(rig, &message_source, (Scope){2}, (Query){"x >= 100"});
    assert_int_equal(listing_count(listing), 300);
    uint64_t key = listing_key_at(listing, 299);
    count_up(rig, 400, 750);
    assert_true(listing_work(listing, NO_DEADLINE));
    assert_int_equal(listing_count(listing), 500);
    assert_int_equal(listing_position_of(listing, key), 399 - 250);
    PacketReader reader = packet_reader(rig->store);
    for (uint64_t position = 0; position < 500; position++) {
        key = listing_key_at(listing, position);
        assert_int_equal(packet_reader_message(&reader, key)->object.x, 250 + position);
        assert_int_equal(reader.connection->id, 2);
        assert_int_equal(listing_position_of(listing, key), position);
    }
    packet_reader_free(&reader);
}

TEST(a_sort_keeps_the_top_rows_and_says_so)
{
    Rig *rig = rig_new(NO_SPOOL_LIMIT);
    count_up(rig, 0, 12000);
    const Column *x = column_find(message_rows(), LITERAL("x"), nullptr);
    PacketReader reader = packet_reader(rig->store);
    for (int descending = 0; descending < 2; descending++) {
        Listing *listing = listing_new(&message_source, rig->store, (Scope){},
                                       (Query){nullptr, x, descending}, &(Error){});
        assert_true(listing_work(listing, NO_DEADLINE));
        assert_int_equal(listing_count(listing), MOST_SORTED_ROWS);
        assert_true(listing_is_cut(listing));
        for (int i = 0; i < MOST_SORTED_ROWS; i++) {
            const Message *message =
                packet_reader_message(&reader, listing_key_at(listing, (uint64_t)i));
            assert_int_equal(message->object.x, descending ? 11999 - i / 2 : i / 2);
            assert_int_equal(reader.connection->id, 1 + i % 2);
        }
        listing_free(listing);
    }
    packet_reader_free(&reader);
}

TEST(an_id_stands_for_what_it_did_at_that_moment_even_once_dropped)
{
    Rig *rig = rig_new(4 * LEAST_SPOOL_CHARGE);
    deliver(rig, 1,
            game_sprite(1, 2, 1, ENCODING_INDEXED, game_indexed(2, make_hex("0001")), "old"));
    deliver(rig, 1, game_sprite(2, 2, 1, ENCODING_SWAP, game_swap(1, 2), "swap"));
    deliver(rig, 1, game_noise(1, 3, 3, "new"));
    deliver(rig, 1, game_sprite(2, 2, 1, ENCODING_SWAP, game_swap(2, 2), "again"));
    LabelCache *labels = NEW(LabelCache);
    PacketReader reader = packet_reader(rig->store);
    assert_true(bytes_is(label_before(labels, rig->store, 1, 1, 2), "old"));
    assert_null(label_before(labels, rig->store, 2, 1, 2).data);
    for (int dropped = 0; dropped <= 4; dropped++) {
        assert_int_equal(rig->store->packets.first, dropped);
        assert_true(bytes_is(label_before(labels, rig->store, 1, 1, 4), "new"));
        Sprite *sprite = sprite_before(&reader, 1, 2, 4);
        assert_true(bytes_is(sprite->definition.label, "again"));
        assert_true(bytes_is(sprite->plane->definition.label, "old"));
        sprite_release(sprite);
        deliver(rig, 2, NO_BYTES);
    }
    label_cache_free(labels);
    packet_reader_free(&reader);
}

TEST(a_replay_reaches_any_packet_in_any_order)
{
    Rig *rig = rig_new(40 * MIB);
    Bytes padding = game_noise(7, 64, 64, "padding");
    deliver(rig, 1, JOIN(game_layer(), game_noise(1, 1, 1, "first")));
    Replay *replay = arena_adopt(replay_new(rig->store, 1), release_replay);
    for (int id = 1; id <= 3000; id++) {
        deliver(rig, 2, NO_BYTES);
        deliver(rig, 1, JOIN(padding, game_object(id, 0)));
        if (id % 50)
            continue;
        uint64_t key = rig->store->packets.first + dice_below(queue_count(&rig->store->packets));
        const Scene *scene;
        while (!(scene = replay_seek(replay, key, 0)))
            continue;
        assert_int_equal(scene_object_count(scene), key / 2);
        assert_true(bytes_is(scene_sprite(scene, 1)->definition.label, "first"));
        assert_int_equal(scene_object_count(replay_seek(replay, 2 * (uint64_t)id, NO_DEADLINE)),
                         id);
    }
    assert_true(rig->store->packets.first > 0);
}

TEST(findings_mark_their_packet_and_message_and_are_capped)
{
    Rig *rig = rig_new(NO_SPOOL_LIMIT);
    Bytes faulty = JOIN(make_hex("04"), make_hex("05 00 0000 0100"));
    deliver(rig, 1, make_hex("04"));
    for (int i = 0; i < MOST_STORED_FINDINGS + 5; i++)
        deliver(rig, 1, faulty);
    assert_null(store_finding_in(rig->store, 0, 0, 1));
    assert_null(store_finding_in(rig->store, 1, 0, 1));
    assert_int_equal(store_finding_in(rig->store, 1, 1, 6)->code, FINDING_SPRITE_ZERO_VIEWPORT);
    assert_int_equal(rig->store->findings_left_out, 5);
    assert_int_equal(store_packet(rig->store, rig->store->packets.end - 1)->worst, SEVERITY_ERROR);
}

TEST(estimates_come_from_another_thread)
{
    Rig *rig = rig_new(NO_SPOOL_LIMIT);
    Bytes flat = game_sprite(1, 64, 64, ENCODING_SNAPPY, game_snappy(make_zeros(64 * 64 * 4)), "");
    deliver(rig, 1, flat);
    Listing *listing = listed(rig, &sprite_source, (Scope){}, (Query){"could_save > 0"});
    assert_int_equal(listing_count(listing), 0);
    Estimator *estimator = estimator_new(rig->store);
    estimator_request_next(estimator);
    while (estimator_is_busy(estimator))
        estimator_collect(estimator);
    estimator_free(estimator);
    assert_in_range(store_definition(rig->store, 0)->could_be, 1, flat.size / 4);
    assert_true(listing_is_stale(listing));
}

TEST(percentiles_are_close_and_a_timeline_keeps_its_sum)
{
    Spread *spread = arena_adopt(NEW(Spread), free);
    Timeline timeline = {};
    for (uint64_t i = 1; i <= 100000; i++) {
        spread_add(spread, i);
        timeline_add(&timeline, (Nanos)i * MILLISECOND, 5, 64);
    }
    assert_in_range(spread_percentile(spread, 50), 49500, 50500);
    assert_in_range(spread_percentile(spread, 99), 98000, 100000);
    double rates[10];
    assert_in_range((uint64_t)timeline_rates(&timeline, rates, COUNT_OF(rates)), 4999, 5001);
    assert_in_range(timeline.bytes.count, 32, 64);
    timeline_add(&timeline, INT64_MAX, 1, 64);
    assert_true(timeline_length(&timeline) > 0);
    free(timeline.bytes.items);
    spread_free(spread);
}

SUITE(CASE(packets_come_back_as_they_went_in_while_the_spool_wraps),
      CASE(any_message_is_found_past_empty_and_huge_packets),
      CASE(a_filter_keeps_up_with_new_and_dropped_rows),
      CASE(a_sort_keeps_the_top_rows_and_says_so),
      CASE(an_id_stands_for_what_it_did_at_that_moment_even_once_dropped),
      CASE(a_replay_reaches_any_packet_in_any_order),
      CASE(findings_mark_their_packet_and_message_and_are_capped),
      CASE(estimates_come_from_another_thread),
      CASE(percentiles_are_close_and_a_timeline_keeps_its_sum))
