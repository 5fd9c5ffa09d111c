#include "analyzer/rows/map_chunks.h"

void map_visit_chunks(const Map *map, MessageVisitor *visit, void *context)
{
    for (size_t i = 0; i < map->voxels.chunks.count; i++) {
        const Chunk *chunk = voxels_chunk_at(&map->voxels, i);
        Message message = {
            .type = MESSAGE_MAP_CHUNK,
            .offset = map->offset,
            .size = (uint32_t)LESSER(chunk->bytes, UINT32_MAX),
            .chunk = {chunk->key, chunk->blocks, (uint16_t)chunk_distinct_ids(chunk)}};
        visit(context, &message);
    }
}
