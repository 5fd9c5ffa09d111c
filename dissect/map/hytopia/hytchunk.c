/* hytopia-hytchunk: a header, and under its codec JSON metadata and chunks of 4096 ids. */
#include "dissect/base/cursor.h"
#include "dissect/map/hytopia/builder.h"
#include "dissect/map/json_document.h"

enum {
    HEADER_BYTES = 12,
    VERSION = 1,
};

typedef enum {
    AT_METADATA_SIZE,
    IN_METADATA,
    AT_CHUNK_COUNT,
    AT_CHUNK,
    AT_ROTATION_COUNT,
    AT_ROTATION,
    AT_END,
    FAILED,
} Step;

typedef struct {
    Map *map;
    Buffer carry;
    Step step;
    JsonDocument metadata;
    bool has_rotations;
    uint64_t left; /* bytes of metadata, or rotations of the chunk */
    uint64_t chunks, chunks_read, trailing;
    Chunk *chunk;
} HytchunkBody;

static Step after_chunk(const HytchunkBody *body)
{
    if (body->map->over_limit)
        return FAILED;
    return body->chunks_read < body->chunks ? AT_CHUNK : AT_END;
}

static Step end_metadata(HytchunkBody *body)
{
    if (!json_document_finish(&body->metadata, true, "the metadata, "))
        return FAILED;
    const JsonNode *root = json_tree_root(&body->metadata.tree);
    if (!json_is(root, JSON_OBJECT))
        map_fault(body->map, FINDING_MAP_BAD_STRUCTURE, "the metadata is not a JSON object");
    body->has_rotations = json_says_rotations(root);
    build_names(body->map, root);
    return AT_CHUNK_COUNT;
}

static Step read_metadata(HytchunkBody *body, Cursor *cursor)
{
    Bytes text = cursor_bytes(cursor, (size_t)LESSER(body->left, cursor->left));
    body->left -= text.size;
    json_document_feed(&body->metadata, text);
    return body->left ? IN_METADATA : end_metadata(body);
}

static Step too_long(HytchunkBody *body)
{
    map_fault(body->map, FINDING_MAP_BAD_STRUCTURE,
              "a varint has more than 32 bits, after %" PRIu64 " chunks", body->chunks_read);
    return FAILED;
}

static Step read_count(HytchunkBody *body, Cursor *cursor)
{
    uint64_t count = cursor_varint(cursor);
    if (cursor->overrun)
        return body->step;
    if (count > UINT32_MAX)
        return too_long(body);
    if (body->step == AT_CHUNK_COUNT) {
        body->chunks = count;
        return after_chunk(body);
    }
    body->left = count;
    if (body->step == AT_METADATA_SIZE)
        return count ? IN_METADATA : AT_CHUNK_COUNT;
    return count ? AT_ROTATION : after_chunk(body);
}

static Step read_chunk(HytchunkBody *body, Cursor *cursor)
{
    uint64_t x = cursor_varint(cursor), y = cursor_varint(cursor), z = cursor_varint(cursor);
    if (!cursor->overrun && (x | y | z) > UINT32_MAX)
        return too_long(body);
    Bytes ids = cursor_bytes(cursor, CHUNK_CELLS);
    if (cursor->overrun)
        return AT_CHUNK;
    body->chunks_read++;
    body->chunk = build_listed_chunk(body->map, (Point){unzigzag(x), unzigzag(y), unzigzag(z)});
    if (body->chunk)
        build_cells(body->map, body->chunk, ids.data);
    return body->has_rotations ? AT_ROTATION_COUNT : after_chunk(body);
}

static Step read_rotation(HytchunkBody *body, Cursor *cursor)
{
    uint64_t cell = cursor_varint(cursor);
    uint8_t rotation = cursor_u8(cursor);
    if (cursor->overrun)
        return AT_ROTATION;
    if (cell > UINT32_MAX)
        return too_long(body);
    build_rotation(body->map, body->chunk, (int64_t)cell, rotation);
    return --body->left ? AT_ROTATION : after_chunk(body);
}

static Step read_record(HytchunkBody *body, Cursor *cursor)
{
    switch (body->step) {
    case IN_METADATA:
        return read_metadata(body, cursor);
    case AT_CHUNK:
        return read_chunk(body, cursor);
    case AT_ROTATION:
        return read_rotation(body, cursor);
    case AT_END:
    case FAILED:
        body->trailing += cursor_bytes(cursor, cursor->left).size;
        return body->step;
    default:
        return read_count(body, cursor);
    }
}

static size_t read_records(void *state, Bytes bytes)
{
    HytchunkBody *body = state;
    size_t used = 0;
    while (used < bytes.size) {
        Cursor cursor = cursor_of(bytes_skip(bytes, used));
        bool of_chunk = body->step >= AT_CHUNK && body->step <= AT_ROTATION;
        body->step = read_record(body, &cursor);
        if (cursor.overrun)
            break;
        size_t size = bytes.size - used - cursor.left;
        if (of_chunk && body->chunk)
            body->chunk->bytes += size;
        used += size;
    }
    return used;
}

static bool feed_body(void *state, Bytes piece)
{
    HytchunkBody *body = state;
    buffer_feed_records(&body->carry, piece, read_records, body);
    return body->step != FAILED;
}

static void finish_body(void *state, bool whole)
{
    HytchunkBody *body = state;
    if (whole && body->step <= AT_CHUNK_COUNT)
        map_fault(body->map, FINDING_MAP_TRUNCATED, "it ends %s",
                  body->step == AT_CHUNK_COUNT ? "before its count of chunks" : "in its metadata");
    else if (whole && body->step < AT_END)
        map_fault(body->map, FINDING_MAP_TRUNCATED, "it ends %s %" PRIu64 " of %" PRIu64,
                  body->step == AT_CHUNK ? "in chunk" : "in the rotations of chunk",
                  body->chunks_read + (body->step == AT_CHUNK), body->chunks);
    else if (whole && body->step == AT_END)
        fault_trailing_bytes(body->map, body->trailing, "the last chunk");
    json_document_free(&body->metadata);
    buffer_free(&body->carry);
    free(body);
}

static Stage body_stage(Reading *reading, const void *)
{
    static const StageType type = {feed_body, finish_body};
    HytchunkBody *body = NEW(HytchunkBody);
    body->map = reading->map;
    json_document_open(&body->metadata, reading->map, false);
    return stage_new(reading->map, "chunks", &type, body);
}

typedef struct {
    Reading *reading;
    uint8_t header[HEADER_BYTES];
    size_t header_size;
    Stage body;
} Hytchunk;

static bool hytchunk_starts(Bytes head, const MapOptions *)
{
    return bytes_start_with(head, LITERAL("HYTCHUNK"));
}

static Stage read_header(Reading *reading, Bytes header)
{
    static const Codec codecs[] = {CODEC_NONE, CODEC_BROTLI, CODEC_GZIP};
    Map *map = reading->map;
    Cursor cursor = cursor_of(header);
    bool has_magic = hytchunk_starts(cursor_bytes(&cursor, 8), nullptr);
    uint8_t version = cursor_u8(&cursor), codec = cursor_u8(&cursor);
    uint16_t reserved = cursor_u16le(&cursor);
    if (!has_magic)
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "it does not start with 'HYTCHUNK'");
    else if (version != VERSION)
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "its version is %u, and only 1 exists", version);
    else if (codec >= COUNT_OF(codecs))
        map_fault(map, FINDING_MAP_BAD_COMPRESSION,
                  "its codec is %u, and not 0 (none), 1 (Brotli) or 2 (gzip)", codec);
    else if (reserved)
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "bytes 10 and 11 hold %u, and must be 0",
                  reserved);
    else
        return unwrap_stage(reading, codecs[codec], body_stage, nullptr);
    return (Stage){};
}

static bool feed(void *state, Bytes piece)
{
    Hytchunk *file = state;
    Bytes part = bytes_head(piece, HEADER_BYTES - file->header_size);
    memcpy(file->header + file->header_size, part.data, part.size);
    file->header_size += part.size;
    if (file->header_size < HEADER_BYTES)
        return true;
    if (part.size)
        file->body = read_header(file->reading, bytes_of(file->header, HEADER_BYTES));
    return stage_feed(&file->body, bytes_skip(piece, part.size));
}

static void finish(void *state, bool whole)
{
    Hytchunk *file = state;
    if (whole && file->header_size < HEADER_BYTES)
        map_fault(file->reading->map, FINDING_MAP_TRUNCATED,
                  "it ends inside its header of 12 bytes");
    stage_finish(&file->body, whole);
    free(file);
}

static Stage hytchunk_stage(Reading *reading)
{
    static const StageType type = {feed, finish};
    Hytchunk *file = NEW(Hytchunk);
    file->reading = reading;
    reading->map->format = &format_hytchunk;
    return stage_new(reading->map, "HYTCHUNK", &type, file);
}

/* Hytopia also keeps the file as base64 in JSON. */
static Claim claim_envelope(const JsonDocument *, const JsonNode *root)
{
    return bytes_is(json_string(json_member(root, "format")), "hytopia.worldmap.chunk-cache")
               ? CLAIM_SURE
               : CLAIM_NONE;
}

static void read_envelope(Reading *reading, JsonDocument *document, const JsonNode *)
{
    if (document->failed || !json_open_data(document))
        return;
    Stage stage = hytchunk_stage(reading);
    stage_feed(&stage, buffer_bytes(&document->data.bytes));
    stage_finish(&stage, true);
}

const MapFormat format_hytchunk = {
    "hytopia-hytchunk",
    MAP_VOXELS,
    hytchunk_starts,
    hytchunk_stage,
    &(const JsonFormat){claim_envelope, read_envelope, {"worldmap.chunk-cache\""}},
    .codecs = 1U << CODEC_GZIP | 1U << CODEC_BROTLI,
};
