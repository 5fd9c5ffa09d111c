#include "dissect/map/stage.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/base/text.h"

enum {
    OUTPUT_STEP = 64 * KIB,
    FIRST_INPUT_STEP = 32,
};

Stage stage_new(Map *map, const char *name, const StageType *type, void *state)
{
    if (name)
        PUSH(map->layers, (MapLayer){name, 0});
    return (Stage){type, state, map, name ? map->layers.count : 0, false};
}

bool stage_feed(Stage *stage, Bytes piece)
{
    if (!stage->type)
        return false;
    if (stage->layer)
        stage->map->layers.items[stage->layer - 1].bytes += piece.size;
    if (!stage->stopped && piece.size)
        stage->stopped = !stage->type->feed(stage->state, piece);
    return !stage->stopped;
}

void stage_finish(Stage *stage, bool whole)
{
    if (stage->type)
        stage->type->finish(stage->state, whole);
    *stage = (Stage){};
}

uint64_t parse_allowance(const Map *map)
{
    return LIMIT_MAP_PARSED_BYTES + map->wire_bytes * LIMIT_INFLATION;
}

void fault_parse_allowance(Map *map)
{
    map_fault(map, FINDING_LIMIT_MAP,
              "it inflates to over %d MiB and %d times its size; the rest is not read, so "
              "decompress it first",
              LIMIT_MAP_PARSED_BYTES / MIB, LIMIT_INFLATION);
}

void fault_trailing_bytes(Map *map, uint64_t count, const char *after)
{
    if (count)
        map_fault(map, FINDING_MAP_TRAILING_BYTES, "%" PRIu64 " byte%s after %s", count,
                  plural(count), after);
}

typedef struct {
    Reading *reading;
    Codec codec;
    Decoder *decoder;
    Stage inner;
    Buffer out;
    uint64_t read, written, trailing;
    bool ended, failed;
} Unwrap;

static bool is_within_limits(Unwrap *unwrap, DecodeStatus status)
{
    Map *map = unwrap->reading->map;
    if (status == DECODE_REFUSED)
        map_fault(map, FINDING_LIMIT_INFLATION, "the rest is not checked: %s",
                  allowance_refusal(unwrap->reading->options.allowance));
    else if (unwrap->written > LIMIT_PAYLOAD_BYTES)
        map_fault(map, FINDING_LIMIT_PAYLOAD, "%s inflates to over 1 GiB; the rest is not read",
                  codec_name(unwrap->codec));
    else
        return true;
    return false;
}

/* Decodes until `input` is used up or the stream ends. */
static bool decode_step(Unwrap *unwrap, Bytes *input)
{
    DecodeStatus status;
    do {
        size_t offered = input->size;
        unwrap->out.size = 0;
        status = decoder_run(unwrap->decoder, input, &unwrap->out, OUTPUT_STEP);
        unwrap->read += offered - input->size;
        unwrap->written += unwrap->out.size;

        if (!stage_feed(&unwrap->inner, buffer_bytes(&unwrap->out)) ||
            !is_within_limits(unwrap, status))
            return false;
    } while (status == DECODE_MORE && unwrap->out.size == OUTPUT_STEP);
    unwrap->ended = status == DECODE_END;
    if (status == DECODE_CORRUPT)
        map_fault(unwrap->reading->map, FINDING_MAP_BAD_COMPRESSION,
                  "%s fails near byte %" PRIu64 " of its stream: %s", codec_name(unwrap->codec),
                  unwrap->read, decoder_error(unwrap->decoder));
    return status != DECODE_CORRUPT;
}

/* gzip and zstd streams may be joined end to end, and zstd's with skippable frames. */
static bool starts_another_member(const Unwrap *unwrap, uint8_t first)
{
    return !unwrap->trailing &&
           ((unwrap->codec == CODEC_GZIP && first == 0x1f) ||
            (unwrap->codec == CODEC_ZSTD && (first == 0x28 || first >> 4 == 5)));
}

/* Brotli hands over nothing of a call that fails, so the first steps are small: what precedes the
 * damage must come out for the map to be recognised. */
static bool unwrap_feed(void *state, Bytes piece)
{
    Unwrap *unwrap = state;
    while (piece.size && !unwrap->failed) {
        if (unwrap->ended && !starts_another_member(unwrap, piece.data[0])) {
            unwrap->trailing += piece.size;
            break;
        }
        if (unwrap->ended)
            decoder_restart(unwrap->decoder, false);
        Bytes step = bytes_head(piece, (size_t)unwrap->read + FIRST_INPUT_STEP);
        size_t offered = step.size;
        unwrap->failed = !decode_step(unwrap, &step);
        piece = bytes_skip(piece, offered - step.size);
    }
    return !unwrap->failed;
}

static void unwrap_finish(void *state, bool whole)
{
    Unwrap *unwrap = state;
    Map *map = unwrap->reading->map;
    bool complete = !unwrap->failed && (unwrap->ended || (whole && unwrap->codec == CODEC_UTF16));
    if (whole && !complete && !unwrap->failed)
        map_fault(map, FINDING_MAP_BAD_COMPRESSION,
                  "the %s stream is cut short: it stops after %" PRIu64 " bytes, without its end",
                  codec_name(unwrap->codec), unwrap->read);
    stage_finish(&unwrap->inner, complete);
    fault_trailing_bytes(map, unwrap->trailing,
                         phrase("the %s stream", codec_name(unwrap->codec)).text);
    decoder_free(unwrap->decoder);
    buffer_free(&unwrap->out);
    free(unwrap);
}

Stage unwrap_stage(Reading *reading, Codec codec, StageMaker *make, const void *argument)
{
    static const StageType type = {unwrap_feed, unwrap_finish};
    if (codec == CODEC_NONE)
        return make(reading, argument);
    if (++reading->unwraps > LIMIT_MAP_LAYERS) {
        map_fault(reading->map, FINDING_LIMIT_DEPTH, "more than %d layers of compression",
                  LIMIT_MAP_LAYERS);
        return (Stage){};
    }
    Unwrap *unwrap = NEW(Unwrap);
    Stage stage = stage_new(reading->map, codec_name(codec), &type, unwrap);
    *unwrap = (Unwrap){reading, codec, decoder_new(codec, reading->options.allowance),
                       make(reading, argument)};
    return stage;
}

typedef struct {
    Reading *reading;
    size_t limit;
    WholeReader *read;
    Buffer bytes;
    bool overflowed;
} Gather;

static bool gather_feed(void *state, Bytes piece)
{
    Gather *gather = state;
    uint64_t allowance = parse_allowance(gather->reading->map);
    size_t room = (size_t)LESSER(gather->limit, allowance) - gather->bytes.size;
    buffer_add(&gather->bytes, bytes_head(piece, room));
    gather->overflowed = piece.size > room;
    return !gather->overflowed;
}

static void gather_finish(void *state, bool whole)
{
    Gather *gather = state;
    gather->read(gather->reading, buffer_bytes(&gather->bytes), whole && !gather->overflowed);
    if (gather->overflowed && gather->bytes.size < gather->limit)
        fault_parse_allowance(gather->reading->map);
    else if (gather->overflowed)
        map_fault(gather->reading->map, FINDING_LIMIT_MAP,
                  "more than %zu bytes; the rest is not read", gather->limit);
    buffer_free(&gather->bytes);
    free(gather);
}

Stage gather_stage(Reading *reading, const char *name, size_t limit, WholeReader *read)
{
    static const StageType type = {gather_feed, gather_finish};
    Gather *gather = NEW(Gather);
    *gather = (Gather){reading, limit, read};
    return stage_new(reading->map, name, &type, gather);
}
