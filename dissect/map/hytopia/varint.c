/* hytopia-varint: a JSON envelope whose `data` is base64 of compressed deltas between blocks. */
#include "dissect/base/cursor.h"
#include "dissect/map/json_document.h"

typedef struct {
    Map *map;
    const JsonNode *root;
    Buffer carry;
    bool has_rotations, has_count, failed;
    uint32_t count, done;
    Point at;
    Chunk *chunk; /* of the last block */
    uint64_t trailing;
} Deltas;

ALWAYS_INLINE uint64_t read_varint(Cursor *cursor)
{
    return __builtin_expect(cursor->left && *cursor->at < 0x80, 1) ? cursor_u8(cursor)
                                                                   : cursor_varint(cursor);
}

COLD static bool give_up(Deltas *deltas, const char *why)
{
    map_fault(deltas->map, FINDING_MAP_BAD_STRUCTURE, "block %" PRIu64 " of %u %s",
              (uint64_t)deltas->done + 1, deltas->count, why);
    deltas->failed = true;
    return false;
}

/* Returns false if the block is not all there, or cannot be placed. */
ALWAYS_INLINE bool read_block(Deltas *deltas, Cursor *cursor)
{
    size_t before = cursor->left;
    uint64_t dx = read_varint(cursor), dy = read_varint(cursor), dz = read_varint(cursor);
    uint64_t id = read_varint(cursor), rotation = deltas->has_rotations ? read_varint(cursor) : 0;
    if ((dx | dy | dz | id | rotation) > UINT32_MAX)
        return give_up(deltas, "has a varint of more than 32 bits");
    if (cursor->overrun)
        return false;
    Point point = {deltas->at.x + unzigzag(dx), deltas->at.y + unzigzag(dy),
                   deltas->at.z + unzigzag(dz)};
    if (!point_fits(point))
        return give_up(deltas, "has a position that does not fit 32 bits");
    Position at = point_position(deltas->at = point);
    if (!deltas->chunk || !chunk_holds(deltas->chunk, at))
        deltas->chunk = build_chunk(deltas->map, at);
    if (!deltas->chunk) {
        deltas->failed = true;
        return false;
    }
    deltas->chunk->bytes += before - cursor->left;
    build_block(deltas->map, deltas->chunk, at, unzigzag(id), unzigzag(rotation));
    return true;
}

static size_t read_records(void *state, Bytes bytes)
{
    Deltas *deltas = state;
    Cursor cursor = cursor_of(bytes);
    if (!deltas->has_count)
        deltas->count = cursor_u32le(&cursor);
    if (cursor.overrun)
        return 0;
    deltas->has_count = true;
    size_t left = cursor.left;
    while (!deltas->failed && deltas->done < deltas->count && read_block(deltas, &cursor)) {
        deltas->done++;
        left = cursor.left;
    }
    if (!deltas->failed && deltas->done < deltas->count)
        return bytes.size - left;
    deltas->trailing += left;
    return bytes.size;
}

static bool feed(void *state, Bytes piece)
{
    Deltas *deltas = state;
    buffer_feed_records(&deltas->carry, piece, read_records, deltas);
    return !deltas->failed;
}

static void check_end(const Deltas *deltas)
{
    if (!deltas->has_count) {
        map_fault(deltas->map, FINDING_MAP_TRUNCATED, "the data ends before its count of blocks");
    } else if (deltas->done < deltas->count) {
        map_fault(deltas->map, FINDING_MAP_TRUNCATED, "the data ends after %u of its %u blocks",
                  deltas->done, deltas->count);
    } else {
        fault_trailing_bytes(deltas->map, deltas->trailing, "the last block");
        json_check_total(deltas->map, deltas->root, "blockCount", deltas->count);
    }
}

static void finish(void *state, bool whole)
{
    Deltas *deltas = state;
    if (whole && !deltas->failed)
        check_end(deltas);
    buffer_free(&deltas->carry);
    free(deltas);
}

static int64_t read_bound(Map *map, const JsonNode *root, const char *key)
{
    const JsonNode *bound = json_member(json_member(root, "bounds"), key);
    int64_t value;
    if (json_integer(bound, &value) && value == (int32_t)value)
        return value;
    map_fault(map, FINDING_MAP_BAD_STRUCTURE,
              "bounds.%s is %s, and the positions need it as a whole number to start from", key,
              json_describe(bound).text);
    return 0;
}

static Stage deltas_stage(Reading *reading, const void *root)
{
    static const StageType type = {feed, finish};
    Deltas *deltas = NEW(Deltas);
    *deltas = (Deltas){reading->map, root, .has_rotations = json_says_rotations(root)};
    deltas->at.x = read_bound(reading->map, root, "minX");
    deltas->at.y = read_bound(reading->map, root, "minY");
    deltas->at.z = read_bound(reading->map, root, "minZ");
    return stage_new(reading->map, "varints", &type, deltas);
}

static bool find_codec(const JsonNode *algorithm, Codec *codec)
{
    Bytes name = json_string(algorithm);
    *codec = bytes_is(name, "gzip")   ? CODEC_GZIP
             : bytes_is(name, "none") ? CODEC_NONE
                                      : CODEC_BROTLI;
    return !algorithm || *codec != CODEC_BROTLI || bytes_is(name, "brotli");
}

static bool is_named(const JsonNode *root)
{
    return bytes_is(json_string(json_member(root, "format")), "hytopia.worldmap.compressed");
}

static bool has_known_version(const JsonNode *root)
{
    const JsonNode *version = json_member(root, "version");
    int64_t number;
    return bytes_is(json_string(version), "1.0.0") ||
           (json_integer(version, &number) && number == 2);
}

static Claim claim(const JsonDocument *document, const JsonNode *root)
{
    const JsonNode *algorithm = json_member(root, "algorithm");
    Codec codec;
    bool has_types = json_member(root, "blockTypes") != nullptr;
    bool has_bounds = json_member(json_member(root, "bounds"), "minX") != nullptr;
    bool has_codec = algorithm && find_codec(algorithm, &codec);
    if (bytes_contain(json_string(json_member(root, "format")), "chunk-cache"))
        return CLAIM_NONE;
    if (is_named(root) ||
        bytes_start_with(json_string(json_member(root, "method")), LITERAL("varint-delta")) ||
        (document->data.present && has_types && (has_bounds || has_codec)))
        return CLAIM_SURE;
    bool likely = document->data.present ? has_types || has_bounds : has_types && has_codec;
    return likely || (document->failed && has_codec && has_known_version(root)) ? CLAIM_GUESS
                                                                                : CLAIM_NONE;
}

static void read_data(Reading *reading, const Base64Data *data, const JsonNode *root)
{
    Map *map = reading->map;
    const JsonNode *algorithm = json_member(root, "algorithm");
    Codec codec;
    if (!find_codec(algorithm, &codec)) {
        map_fault(map, FINDING_MAP_BAD_COMPRESSION, "algorithm is %s, and not brotli, gzip or none",
                  json_describe(algorithm).text);
    } else {
        Stage stage = unwrap_stage(reading, codec, deltas_stage, root);
        stage_feed(&stage, buffer_bytes(&data->bytes));
        stage_finish(&stage, true);
    }
}

static void read_map(Reading *reading, JsonDocument *document, const JsonNode *root)
{
    if (document->failed)
        return;
    if (!is_named(root) && json_member(root, "version") && !has_known_version(root))
        map_fault(reading->map, FINDING_MAP_BAD_STRUCTURE, "version is %s, and not \"1.0.0\" or 2",
                  json_describe(json_member(root, "version")).text);
    build_names(reading->map, root);
    if (json_open_data(document))
        read_data(reading, &document->data, root);
}

const MapFormat format_varint = {
    "hytopia-varint",
    MAP_VOXELS,
    json_map_starts,
    json_map_stage,
    &(const JsonFormat){claim, read_map, {"\"minX\"", "\"varint-delta"}},
    .codecs = 1U << CODEC_GZIP | 1U << CODEC_BROTLI,
};
