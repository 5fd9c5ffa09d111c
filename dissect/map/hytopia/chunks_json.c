/* hytopia-chunks-json: JSON with a list of chunks, each an origin and 4096 ids. */
#include "dissect/map/json_document.h"

static bool member_is(const JsonNode *root, const char *key, int64_t wanted)
{
    int64_t value;
    return json_integer(json_member(root, key), &value) && value == wanted;
}

static Claim claim(const JsonDocument *document, const JsonNode *root)
{
    bool has_header = member_is(root, "chunkSize", CHUNK_EDGE) && json_member(root, "version");
    bool is_shaped = document->chunks && document->chunks->is_shaped;
    if (has_header && is_shaped)
        return CLAIM_SURE;
    return is_shaped || (has_header && (document->chunks || document->failed)) ? CLAIM_GUESS
                                                                               : CLAIM_NONE;
}

static void require(Map *map, const JsonNode *root, const char *key, int wanted)
{
    if (!member_is(root, key, wanted))
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "%s is %s, and must be %d", key,
                  json_describe(json_member(root, key)).text, wanted);
}

static void read_map(Reading *reading, JsonDocument *document, const JsonNode *root)
{
    Map *map = reading->map;
    const ChunkStream *stream = document->chunks;
    if (!document->failed) {
        require(map, root, "version", 1);
        require(map, root, "chunkSize", CHUNK_EDGE);
        build_names(map, root);
    }
    if (stream)
        map_take_blocks(map, stream->map);
    if (document->failed)
        return;
    if (!stream) {
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "it has no list named 'chunks'");
        return;
    }
    json_check_total(map, root, "totalBlocks", stream->blocks);
    json_check_total(map, root, "totalChunks", stream->chunks);
}

const MapFormat format_chunks_json = {
    "hytopia-chunks-json",
    MAP_VOXELS,
    json_map_starts,
    json_map_stage,
    &(const JsonFormat){claim, read_map, {"\"chunkSize\""}},
    .codecs = 1U << CODEC_BROTLI,
};
