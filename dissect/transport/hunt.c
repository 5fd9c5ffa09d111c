#include "dissect/transport/hunt.h"

#include "dissect/base/buffer.h"
#include "dissect/base/limits.h"
#include "dissect/transport/websocket_frame.h"

enum {
    MOST_TRAILS = 32,
    /* Frames in a row: with segments that start and end where they do, and without. */
    ALIGNED_PROOF = 4,
    UNALIGNED_PROOF = 12,
    FEWEST_DIFFERENT_FRAMES = 8,
    LONGEST_INPUT_FRAME = 64,
};

typedef struct {
    uint64_t start;
    Stamp stamp;
} Mark;

/* A run of frames that has met nothing illegal so far. */
typedef struct {
    uint64_t start, next;
    uint32_t frames, aligned; /* begun, and begun at the start of a segment */
    uint64_t first_hash;
    uint64_t hashes; /* a bit for each different start of a frame */
    bool starts_aligned, masked, in_packet, varied, has_data;
    bool like_server, like_client;
} Trail;

struct Hunt {
    bool may_deflate;
    bool could_start[256];
    Buffer bytes;
    uint64_t base;    /* the stream offset of `bytes` */
    uint64_t scanned; /* every place before it has been tried */
    ARRAY(Mark) marks;
    size_t next_mark; /* the first that is not before `scanned` */
    Trail trails[MOST_TRAILS];
    size_t trail_count;
};

Hunt *hunt_new(bool may_deflate)
{
    Hunt *hunt = NEW(Hunt);
    hunt->may_deflate = may_deflate;
    for (size_t byte = 0; byte < 256; byte++) {
        FrameHeader frame;
        frame_header_read(bytes_of((uint8_t[]){(uint8_t)byte, 0}, 2), &frame);
        hunt->could_start[byte] = frame_header_fault(&frame, false, may_deflate) == FINDING_NONE;
    }
    return hunt;
}

void hunt_free(Hunt *hunt)
{
    if (!hunt)
        return;
    buffer_free(&hunt->bytes);
    free(hunt->marks.items);
    free(hunt);
}

static uint64_t end_of(const Hunt *hunt)
{
    return hunt->base + hunt->bytes.size;
}

static Bytes bytes_from(const Hunt *hunt, uint64_t offset)
{
    return bytes_skip(buffer_bytes(&hunt->bytes), (size_t)(offset - hunt->base));
}

static uint32_t score(const Trail *trail)
{
    return trail->frames + 2 * trail->aligned;
}

static bool is_plain_ascii(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\n';
}

/* A MessagePack map of one or two pairs starts like a frame. An integer key passes for the length
 * of a text, and a string key for a mask. */
static bool could_be_msgpack(const FrameHeader *frame, Bytes payload)
{
    bool worded_mask = frame->masked;
    for (size_t i = 0; i < sizeof frame->mask; i++)
        worded_mask &= is_plain_ascii(frame->mask[i]);
    bool text = frame->opcode == OPCODE_TEXT && !frame->reserved;
    return worded_mask ||
           (text && (payload.size < 2 || !is_plain_ascii(payload.data[0] ^ frame->mask[0])));
}

/* Stricter than the protocol: runs of zeros would otherwise be endless empty fragments. */
static bool extend(const Hunt *hunt, Trail *trail, const FrameHeader *frame, bool aligned)
{
    if (frame_header_fault(frame, trail->in_packet, hunt->may_deflate) != FINDING_NONE ||
        frame->masked != trail->masked || frame->length > LIMIT_HUNT_BYTES ||
        (!frame->final && frame->length == 0))
        return false;
    Bytes bytes = bytes_head(bytes_from(hunt, trail->next),
                             frame->header_size + (size_t)LESSER(frame->length, 8));
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes.size; i++)
        hash = hash * 257 + bytes.data[i];
    trail->varied |= trail->frames && hash != trail->first_hash;
    trail->first_hash = trail->frames ? trail->first_hash : hash;
    trail->hashes |= (uint64_t)1 << hash % 61;
    if (!frame_is_control(frame)) {
        uint8_t type = bytes.size > frame->header_size && !frame->reserved
                           ? bytes.data[frame->header_size]
                           : 0;
        trail->in_packet = !frame->final;
        trail->has_data |= !could_be_msgpack(frame, bytes_skip(bytes, frame->header_size));
        trail->like_server |= frame->length > LONGEST_INPUT_FRAME || (type >= 2 && type <= 8);
        trail->like_client |= frame->opcode == OPCODE_BINARY && type >= 0x81 && type <= 0x87 &&
                              frame->length <= LONGEST_INPUT_FRAME;
    }
    trail->frames += frame->final;
    trail->aligned += aligned;
    trail->next += frame->header_size + frame->length;
    return true;
}

/* Of two trails that meet, the better one goes on. A full list gives up its weakest. */
static void keep(Hunt *hunt, const Trail *trail)
{
    Trail *rival = nullptr;
    for (Trail *other = hunt->trails; other < hunt->trails + hunt->trail_count; other++) {
        if (other->next == trail->next) {
            rival = other;
            break;
        }
        if (hunt->trail_count == MOST_TRAILS && (!rival || score(other) < score(rival)))
            rival = other;
    }
    if (!rival)
        hunt->trails[hunt->trail_count++] = *trail;
    else if (score(trail) > score(rival) ||
             (score(trail) == score(rival) && trail->start < rival->start))
        *rival = *trail;
}

static void try_header(Hunt *hunt, uint64_t at, const FrameHeader *frame, bool aligned)
{
    for (size_t i = 0; i < hunt->trail_count; i++) {
        if (hunt->trails[i].next != at)
            continue;
        Trail trail = hunt->trails[i];
        hunt->trails[i] = hunt->trails[--hunt->trail_count];
        if (extend(hunt, &trail, frame, aligned)) {
            keep(hunt, &trail);
            return;
        }
        break;
    }
    Trail trail = {.start = at, .next = at, .starts_aligned = aligned, .masked = frame->masked};
    /* 01 and 02 start most sprite messages, so a short first fragment needs a segment's word. */
    if ((frame->final || aligned || frame->length > FRAME_LONGEST_CONTROL) &&
        extend(hunt, &trail, frame, aligned))
        keep(hunt, &trail);
}

static uint64_t nearest_header(const Hunt *hunt)
{
    uint64_t nearest = end_of(hunt);
    for (size_t i = 0; i < hunt->trail_count; i++)
        nearest = LESSER(nearest, hunt->trails[i].next);
    return nearest;
}

static void scan(Hunt *hunt)
{
    for (;; hunt->scanned++) {
        for (uint64_t stop = nearest_header(hunt);
             hunt->scanned < stop &&
             !hunt->could_start[hunt->bytes.data[hunt->scanned - hunt->base]];)
            hunt->scanned++;
        FrameHeader frame;
        if (!frame_header_read(bytes_from(hunt, hunt->scanned), &frame))
            return;
        while (hunt->next_mark < hunt->marks.count &&
               hunt->marks.items[hunt->next_mark].start < hunt->scanned)
            hunt->next_mark++;
        bool aligned = hunt->next_mark < hunt->marks.count &&
                       hunt->marks.items[hunt->next_mark].start == hunt->scanned;
        try_header(hunt, hunt->scanned, &frame, aligned);
    }
}

/* Frees the segments that no trail starts in, once they are half of what is held. */
static void forget_dead_bytes(Hunt *hunt)
{
    uint64_t needed = hunt->scanned;
    for (size_t i = 0; i < hunt->trail_count; i++) {
        if (end_of(hunt) - hunt->trails[i].start > 2 * (uint64_t)LIMIT_HUNT_BYTES)
            hunt->trails[i--] = hunt->trails[--hunt->trail_count];
        else
            needed = LESSER(needed, hunt->trails[i].start);
    }
    if (needed - hunt->base <= hunt->bytes.size / 2)
        return;
    size_t dead = 0;
    while (dead + 1 < hunt->marks.count && hunt->marks.items[dead + 1].start <= needed)
        dead++;
    if (dead == 0)
        return;
    uint64_t base = hunt->marks.items[dead].start;
    buffer_drop_front(&hunt->bytes, (size_t)(base - hunt->base));
    hunt->base = base;
    memmove(hunt->marks.items, hunt->marks.items + dead,
            (hunt->marks.count -= dead) * sizeof(Mark));
    hunt->next_mark = 0;
}

static const Trail *best_trail(const Hunt *hunt)
{
    const Trail *best = nullptr;
    for (const Trail *trail = hunt->trails; trail < hunt->trails + hunt->trail_count; trail++)
        if (!best || score(trail) > score(best) ||
            (score(trail) == score(best) && trail->next == end_of(hunt)))
            best = trail;
    return best;
}

static bool accept(const Hunt *hunt, const Trail *trail, HuntResult *found)
{
    const Mark *mark = &LAST(hunt->marks);
    while (mark->start > trail->start)
        mark--;
    *found = (HuntResult){trail->start,
                          mark->stamp,
                          trail->starts_aligned ? BOUNDARY_AT_SEGMENT : BOUNDARY_INSIDE_SEGMENT,
                          trail->masked,
                          trail->like_server || trail->like_client,
                          trail->like_server ? FROM_SERVER : FROM_CLIENT};
    return true;
}

/* A repeating pattern, such as a row of pixels, follows itself for ever. */
static bool is_pattern(const Trail *trail, bool is_websocket)
{
    bool monotonous = __builtin_popcountll(trail->hashes) < FEWEST_DIFFERENT_FRAMES;
    return (!trail->varied && trail->aligned < trail->frames) ||
           (!is_websocket && monotonous && trail->aligned * 2 < trail->frames);
}

/* A payload may hold what looks like frames, so an earlier trail that is still open comes first. */
static bool is_earliest(const Hunt *hunt, const Trail *trail)
{
    for (size_t i = 0; i < hunt->trail_count; i++)
        if (hunt->trails[i].start < trail->start)
            return false;
    return true;
}

bool hunt_feed(Hunt *hunt, Bytes bytes, Stamp stamp, bool is_websocket, HuntResult *found)
{
    PUSH(hunt->marks, (Mark){end_of(hunt), stamp});
    buffer_add(&hunt->bytes, bytes);
    scan(hunt);
    const Trail *best = best_trail(hunt);
    if (best && best->has_data && !is_pattern(best, is_websocket)) {
        /* Where segments are tiny, nearly every place is the start of one. */
        bool aligned = best->frames >= ALIGNED_PROOF && best->aligned >= ALIGNED_PROOF - 1 &&
                       best->next == end_of(hunt) &&
                       best->next - best->start >= 2 * (uint64_t)best->aligned && bytes.size > 1;
        bool spans_segments = best->start < LAST(hunt->marks).start;
        if (aligned ||
            (best->frames >= UNALIGNED_PROOF && spans_segments && is_earliest(hunt, best)))
            return accept(hunt, best, found);
    }
    forget_dead_bytes(hunt);
    return false;
}

bool hunt_conclude(Hunt *hunt, bool is_websocket, HuntResult *found)
{
    /* A long false header that will never be whole may stand before a short true one. */
    while (hunt->scanned < end_of(hunt)) {
        hunt->scanned++;
        scan(hunt);
    }
    const Trail *best = best_trail(hunt);
    if (!best || (!is_websocket && (is_pattern(best, false) || !best->has_data)))
        return false;
    bool ends_well = best->next == end_of(hunt);
    uint32_t whole_frames = best->frames - (best->next > end_of(hunt) && best->frames);
    bool fair =
        ends_well && whole_frames >= (is_websocket ? 2 : 3) && (is_websocket || best->aligned >= 2);
    return (fair || whole_frames >= (is_websocket ? ALIGNED_PROOF : UNALIGNED_PROOF)) &&
           accept(hunt, best, found);
}

void hunt_replay(const Hunt *hunt, const HuntResult *found,
                 void (*read)(void *context, Bytes bytes, Stamp stamp), void *context)
{
    for (size_t i = 0; i < hunt->marks.count; i++) {
        uint64_t start = GREATER(hunt->marks.items[i].start, found->start);
        uint64_t end = i + 1 < hunt->marks.count ? hunt->marks.items[i + 1].start : end_of(hunt);
        if (start < end)
            read(context, bytes_head(bytes_from(hunt, start), (size_t)(end - start)),
                 hunt->marks.items[i].stamp);
    }
}
