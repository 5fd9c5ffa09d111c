#include "analyzer/gates/world.h"

#include "analyzer/gates/map_diff.h"
#include "dissect/base/limits.h"

static bool differ(const Map *a, const Map *b)
{
    MapDiff diff;
    if (!map_diff(a, b, &diff, &(Error){}))
        return true;
    bool differs = map_diff_total(&diff) > 0;
    map_diff_free(&diff);
    return differs;
}

static void add_chunks(Map *grown, const Map *map)
{
    Voxels *voxels = &grown->voxels;
    grown->wire_bytes += map->wire_bytes;
    for (size_t i = 0; i < map->voxels.chunks.count && !grown->over_limit; i++) {
        voxels_put_chunk(voxels, voxels_chunk_at(&map->voxels, i));
        grown->over_limit =
            voxels->chunks.count > LIMIT_MAP_CHUNKS || voxels->slices > LIMIT_MAP_SLICES;
    }
}

static void grow(World *world, const Map *map)
{
    if (!world->grown) {
        world->grown = map_new(world->first->format);
        world->grown->names = world->first->names;
        if (world->grown->names)
            world->grown->names->references++;
        add_chunks(world->grown, world->first);
    }
    add_chunks(world->grown, map);
}

void world_add(World *world, const Connection *connection, const Packet *packet, Map *map)
{
    bool comes_in_parts = connection->init.state != INIT_NONE && packet->number;
    if (!world->first) {
        world->first = map_retain(map);
        world->connection = comes_in_parts ? connection->id : 0;
    } else if (comes_in_parts && connection->id == world->connection && !map_is_tiles(map) &&
               !map_is_tiles(world->first)) {
        grow(world, map);
    } else if (!world->has_others && (!comes_in_parts || packet->init)) {
        /* Another player's play is no other world, and nor is a second download of the first. */
        world->has_others = differ(world->first, map);
    }
}

void world_free(World *world)
{
    map_release(world->first);
    map_release(world->grown);
}

Map *world_map(World *world)
{
    if (!world->grown)
        return world->first;
    voxels_count(&world->grown->voxels);
    return world->grown;
}

uint64_t world_late_blocks(const World *world, const Map *other)
{
    uint64_t blocks = 0;
    for (size_t i = 0; world->grown && i < world->grown->voxels.chunks.count; i++) {
        const Chunk *chunk = voxels_chunk_at(&world->grown->voxels, i);
        if (!voxels_find(&world->first->voxels, chunk->key) &&
            !voxels_find(&other->voxels, chunk->key))
            blocks += chunk->blocks;
    }
    return blocks;
}
