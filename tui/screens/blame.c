#include "tui/screens/blame.h"

#include "analyzer/store/queue.h"

uint64_t field_named(const Fields *fields, uint64_t from, const char *name)
{
    for (uint64_t i = from; name && i < fields->list.count; i++)
        if (bytes_is(fields->list.items[i].name, name))
            return i;
    return NO_KEY;
}

uint64_t field_to_blame(const Fields *fields, Bytes packet, const Finding *finding)
{
    /* A first and a second choice. */
    static const char *const names[FINDING_COUNT][2] = {
        [FINDING_SPRITE_TRUNCATED] = {"cut short"},
        [FINDING_SPRITE_UNKNOWN_ENCODING] = {"encoding"},
        [FINDING_SPRITE_ZERO_SIZE] = {"width"},
        [FINDING_SPRITE_TOO_LARGE] = {"width"},
        [FINDING_SPRITE_BAD_SNAPPY] = {"payload"},
        [FINDING_SPRITE_BAD_ZLIB] = {"index plane", "payload"},
        [FINDING_SPRITE_SIZE_MISMATCH] = {"index plane", "payload"},
        [FINDING_SPRITE_PALETTE_TRUNCATED] = {"payload"},
        [FINDING_SPRITE_INDEX_OUT_OF_RANGE] = {"palette"},
        [FINDING_SPRITE_SWAP_SOURCE_MISSING] = {"source"},
        [FINDING_SPRITE_SWAP_SOURCE_UNFIT] = {"source"},
        [FINDING_SPRITE_SWAP_SHAPE] = {"source"},
        [FINDING_SPRITE_ZERO_VIEWPORT] = {"width"},
        [FINDING_SPRITE_BAD_LAYER_TYPE] = {"layer type"},
        [FINDING_SPRITE_UNKNOWN_LAYER] = {"layer"},
        [FINDING_SPRITE_BAD_BOOLEAN] = {"down"},
        [FINDING_SPRITE_TRAILING_BYTES] = {"trailing bytes", "payload"},
        [FINDING_SPRITE_LABEL_NOT_UTF8] = {"label"},
        [FINDING_SPRITE_ID_COLLISION] = {"id"},
        [FINDING_SPRITE_PIXELS_MISSING] = {"payload length"},
    };
    const Field *list = fields->list.items;
    FindingCode code = finding->code;
    uint64_t start = 0, count = fields->list.count;
    while (start + 1 < count && list[start].bytes.data - packet.data < finding->offset)
        start++;
    uint64_t found = field_named(fields, start, names[code][0]);
    found = found == NO_KEY ? field_named(fields, start, names[code][1]) : found;
    bool is_zero = code == FINDING_SPRITE_ZERO_SIZE || code == FINDING_SPRITE_ZERO_VIEWPORT;
    if (is_zero && found < count - 1 && list[found].number)
        found++; /* the height */
    return found == NO_KEY ? start : found;
}
