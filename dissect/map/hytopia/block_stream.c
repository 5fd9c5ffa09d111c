#include "dissect/map/hytopia/block_stream.h"

enum {
    ENTRY_DEPTH = 2,
    MOST_DIGITS = 10,
};

/* Reads up to the next comma, with spaces around the number. */
ALWAYS_INLINE const uint8_t *read_coordinate(const uint8_t *at, const uint8_t *end, int64_t *value)
{
    while (at < end && *at == ' ')
        at++;
    bool negative = at < end && *at == '-';
    const uint8_t *digits = at += negative;
    int64_t magnitude = 0;
    for (; at < end && *at >= '0' && *at <= '9' && at - digits < MOST_DIGITS; at++)
        magnitude = magnitude * 10 + (*at - '0');
    if (at == digits)
        return nullptr;
    while (at < end && *at == ' ')
        at++;
    *value = negative ? -magnitude : magnitude;
    return at;
}

static bool parse_position(Bytes key, Point *point)
{
    const uint8_t *end = key.data + key.size;
    const uint8_t *at = read_coordinate(key.data, end, &point->x);
    at = at && at < end && *at == ',' ? read_coordinate(at + 1, end, &point->y) : nullptr;
    at = at && at < end && *at == ',' ? read_coordinate(at + 1, end, &point->z) : nullptr;
    return at && at == end && point_fits(*point);
}

static void begin_entry(BlockStream *stream, Bytes key)
{
    stream->has_position = parse_position(key, &stream->at);
    stream->has_id = stream->is_malformed = false;
    stream->rotation = 0;
    stream->target = nullptr;
    if (!stream->has_position)
        map_fault(stream->map, FINDING_MAP_BAD_STRUCTURE,
                  "the key %s of blocks is not x,y,z in whole numbers of 32 bits",
                  text_quote(key).text);
}

static void end_entry(BlockStream *stream, uint64_t offset)
{
    uint64_t size = offset - stream->offset;
    stream->offset = offset;
    if (!stream->has_position)
        return;
    if (!stream->has_id || stream->is_malformed) {
        map_fault(stream->map, FINDING_MAP_BAD_STRUCTURE,
                  "the block at " POINT_FORMAT
                  " is neither an id nor {\"i\": id, \"r\": rotation}, in whole numbers",
                  PRINT_POINT(stream->at));
        return;
    }
    Position at = point_position(stream->at);
    stream->sound++;
    if (!stream->chunk || !chunk_holds(stream->chunk, at))
        stream->chunk = build_chunk(stream->map, at);
    if (!stream->chunk)
        return;
    stream->chunk->bytes += size;
    build_block(stream->map, stream->chunk, at, stream->id, stream->rotation);
}

static void add_member(BlockStream *stream, const JsonEvent *event)
{
    if (event->type == JSON_KEY) {
        stream->target = bytes_is(event->text, "i")   ? &stream->id
                         : bytes_is(event->text, "r") ? &stream->rotation
                                                      : nullptr;
    } else if (stream->target && event->type != JSON_NULL) {
        stream->is_malformed |= !json_event_integer(event, stream->target);
        stream->has_id |= stream->target == &stream->id;
    }
}

void block_stream_add(BlockStream *stream, const JsonEvent *event, const JsonParser *parser)
{
    if (event->depth > ENTRY_DEPTH) {
        if (event->depth == ENTRY_DEPTH + 1)
            add_member(stream, event);
    } else if (event->type == JSON_KEY) {
        begin_entry(stream, event->text);
    } else if (event->type != JSON_OBJECT && event->type != JSON_ARRAY) {
        stream->has_id |= json_event_integer(event, &stream->id);
        end_entry(stream, json_offset(parser));
    }
}
