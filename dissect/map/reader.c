#include "dissect/map/reader.h"

#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/map/hytopia/builder.h"
#include "dissect/map/stage.h"

enum {
    /* Shorter than any map under Brotli. */
    SHORTEST_TRIAL = 12,
    /* A connection may fail this many trials of Brotli, and one more for each KiB or download that
     * it brings. */
    FREE_MISSES = 8,
    /* A stream that was decoded in earnest may have cost a window of 16 MiB. */
    MISSES_PER_FALSE_START = 64,
};

struct MapReader {
    Reading reading;
    Stage stage;
    bool over_limit;
};

/* The format whose stage the first bytes call for, or null. */
static const MapFormat *recognise(Bytes head, const MapOptions *options)
{
    /* The first format is JSON, and its probe answers for all that share it. */
    for (const MapFormat *const *format = map_formats; *format; format++) {
        bool shared = format != map_formats && (*format)->starts == map_formats[0]->starts;
        if (!shared && (*format)->starts(head, options))
            return *format;
    }
    return nullptr;
}

/* The decoder fills its whole window before it gives out a byte, so a few bytes could cost 16 MiB
 * of work. The start of a stream decodes the same under any window that holds it. */
static uint8_t with_small_window(uint8_t first)
{
    bool is_18_to_24_bits = first & 1 && first & 0x0e;
    return is_18_to_24_bits ? (uint8_t)((first & 0xf0) | 0x03) : first;
}

static void decode_brotli_head(Bytes bytes, Buffer *head)
{
    Decoder *decoder = decoder_new(CODEC_BROTLI, nullptr);
    uint8_t first = with_small_window(bytes.data[0]);
    DecodeStatus status = decoder_drain(decoder, &(Bytes){&first, 1}, head, MAP_HEAD_BYTES);
    bytes = bytes_skip(bytes, 1);
    /* In growing steps, because a call that fails gives nothing. */
    for (size_t size = 32; bytes.size && status == DECODE_MORE && head->size < MAP_HEAD_BYTES;
         size *= 2) {
        Bytes step = bytes_head(bytes, size);
        bytes = bytes_skip(bytes, size);
        status = decoder_drain(decoder, &step, head, MAP_HEAD_BYTES);
    }
    decoder_free(decoder);
}

static bool passes_brotli_trial(Reading *reading, Bytes bytes)
{
    MapTrials *trials = reading->options.trials;
    if (bytes.size < SHORTEST_TRIAL ||
        (trials && trials->misses >= FREE_MISSES + trials->fed / KIB))
        return false;
    Buffer head = {};
    decode_brotli_head(bytes, &head);
    bool passes = head.size && recognise(buffer_bytes(&head), &reading->options);
    buffer_free(&head);
    reading->passed_trial |= passes;
    if (trials)
        trials->misses += !passes;
    return passes;
}

/* Servers send HTTP's "deflate" both with and without the zlib header that it should have. */
static Codec resolve_deflate(Codec codec, Bytes head)
{
    bool has_header =
        head.size >= 2 && (head.data[0] & 0x0f) == 8 && load_u16be(head.data) % 31 == 0;
    return codec == CODEC_ZLIB && !has_header ? CODEC_DEFLATE : codec;
}

static Stage sniff_stage(Reading *reading, const void *outer);

static Stage choose_stage(Reading *reading, Codec outer, Bytes head)
{
    Codec codec = outer == CODEC_NONE ? codec_by_magic(head) : resolve_deflate(outer, head);
    if (codec != CODEC_NONE)
        return unwrap_stage(reading, codec, sniff_stage, nullptr);
    const MapFormat *forced = reading->options.format, *seen = recognise(head, &reading->options);
    if (!seen && passes_brotli_trial(reading, head))
        return unwrap_stage(reading, CODEC_BROTLI, sniff_stage, nullptr);
    if (forced && forced->json && seen && seen->stage == json_map_stage)
        return json_map_stage(reading);
    if (forced || seen)
        return (forced ? forced : seen)->stage(reading);
    reading->refused = true;
    return (Stage){};
}

/* Holds the first bytes back until they can be told apart. */
typedef struct {
    Reading *reading;
    Codec outer;
    Buffer head;
    Stage chosen;
    bool has_chosen;
} Sniffer;

static bool sniff(Sniffer *sniffer, Bytes bytes)
{
    sniffer->has_chosen = true;
    sniffer->chosen =
        choose_stage(sniffer->reading, sniffer->outer, bytes_head(bytes, MAP_HEAD_BYTES));
    bool wants_more = stage_feed(&sniffer->chosen, bytes);
    buffer_free(&sniffer->head);
    return wants_more;
}

static bool sniff_feed(void *state, Bytes piece)
{
    Sniffer *sniffer = state;
    if (sniffer->has_chosen)
        return stage_feed(&sniffer->chosen, piece);
    if (!sniffer->head.size && piece.size >= MAP_HEAD_BYTES)
        return sniff(sniffer, piece);
    buffer_add(&sniffer->head, piece);
    return sniffer->head.size < MAP_HEAD_BYTES || sniff(sniffer, buffer_bytes(&sniffer->head));
}

static void sniff_finish(void *state, bool whole)
{
    Sniffer *sniffer = state;
    if (!sniffer->has_chosen)
        sniff(sniffer, buffer_bytes(&sniffer->head));
    stage_finish(&sniffer->chosen, whole);
    free(sniffer);
}

static Stage sniff_stage(Reading *reading, const void *outer)
{
    static const StageType type = {sniff_feed, sniff_finish};
    Sniffer *sniffer = NEW(Sniffer);
    *sniffer = (Sniffer){reading, outer ? *(const Codec *)outer : CODEC_NONE};
    return stage_new(reading->map, nullptr, &type, sniffer);
}

MapReader *map_reader_new(MapOptions options, Codec outer)
{
    MapReader *reader = NEW(MapReader);
    reader->reading = (Reading){options, map_new(options.format)};
    if (options.trials && options.is_download)
        options.trials->fed += KIB;
    reader->stage = sniff_stage(&reader->reading, &outer);
    return reader;
}

bool map_reader_feed(MapReader *reader, Bytes piece)
{
    Map *map = reader->reading.map;
    if (reader->reading.options.trials)
        reader->reading.options.trials->fed += piece.size;
    uint64_t before = map->wire_bytes;
    map->wire_bytes += piece.size;
    if (!reader->over_limit)
        stage_feed(&reader->stage, bytes_head(piece, LIMIT_PAYLOAD_BYTES - (size_t)before));
    reader->over_limit = map->wire_bytes > LIMIT_PAYLOAD_BYTES;
    return !reader->reading.refused;
}

Map *map_reader_finish(MapReader *reader)
{
    Reading *reading = &reader->reading;
    Map *map = reading->map;
    stage_finish(&reader->stage, !reader->over_limit);
    if (reader->over_limit)
        map_fault(map, FINDING_LIMIT_PAYLOAD, "over 1 GiB; the rest is not read");
    if (!map->format && reading->passed_trial && reading->options.trials)
        reading->options.trials->misses += MISSES_PER_FALSE_START;
    free(reader);
    if (!map->format || !map->wire_bytes) {
        map_release(map);
        return nullptr;
    }
    if (map->layers.count)
        map->layers.items[0].bytes = map->wire_bytes; /* also what came after a fault */
    build_finish(map);
    return map;
}

Map *map_read(Bytes bytes, MapOptions options)
{
    MapReader *reader = map_reader_new(options, CODEC_NONE);
    map_reader_feed(reader, bytes);
    return map_reader_finish(reader);
}

/* It has i32 x and z of a column of chunks, and then blocks as in MCB1 up to the next such pair. */
bool map_is_legacy_chunks(Bytes head)
{
    Cursor cursor = cursor_of(head);
    uint32_t column_x = cursor_u32le(&cursor), column_z = cursor_u32le(&cursor);
    uint32_t x = cursor_u32le(&cursor);
    int32_t y = (int32_t)cursor_u32le(&cursor);
    uint32_t z = cursor_u32le(&cursor);
    uint16_t id = cursor_u16le(&cursor);
    return !cursor.overrun && (int32_t)(x & ~15U) / CHUNK_EDGE == (int32_t)column_x &&
           (int32_t)(z & ~15U) / CHUNK_EDGE == (int32_t)column_z && y > INT16_MIN &&
           y < INT16_MAX && id > AIR && id < BLOCK_IDS;
}
