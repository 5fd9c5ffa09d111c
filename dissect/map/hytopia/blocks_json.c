/* hytopia-map: JSON with `blockTypes`, and `blocks` by "x,y,z". */
#include "dissect/map/json_document.h"

static Claim claim(const JsonDocument *document, const JsonNode *root)
{
    const JsonNode *types = json_member(root, "blockTypes");
    bool has_types = json_is(types, JSON_ARRAY);
    if (document->blocks.sound)
        return has_types ? CLAIM_SURE : CLAIM_GUESS;
    /* The other formats have block types too. */
    static const char *const their_keys[] = {"algorithm", "method", "chunkSize", "format"};
    bool is_other = document->data.present || document->chunks;
    for (size_t i = 0; i < COUNT_OF(their_keys); i++)
        is_other |= json_member(root, their_keys[i]) != nullptr;
    return has_types && !is_other ? CLAIM_GUESS : CLAIM_NONE;
}

static void read_map(Reading *reading, JsonDocument *document, const JsonNode *root)
{
    if (document->blocks.map)
        map_take_blocks(reading->map, document->blocks.map);
    if (document->failed)
        return;
    build_names(reading->map, root);
    if (!document->blocks.map && document->has_other_blocks)
        map_fault(reading->map, FINDING_MAP_BAD_STRUCTURE, "'blocks' must be an object");
    else if (!document->blocks.map && !json_member(root, "blockTypes"))
        map_fault(reading->map, FINDING_MAP_BAD_STRUCTURE,
                  "it has neither 'blocks' nor 'blockTypes'");
}

const MapFormat format_hytopia_map = {"hytopia-map", MAP_VOXELS, json_map_starts, json_map_stage,
                                      &(const JsonFormat){claim, read_map, {"\"blockTypes\""}}};
