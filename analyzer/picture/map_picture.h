/* Pictures of maps. */
#pragma once

#include "analyzer/picture/image.h"
#include "dissect/map/map.h"

enum {
    /* No picture is wider or higher. A larger world is drawn with several blocks to a pixel. */
    MOST_PICTURE_EDGE = 2048,
};

constexpr int64_t ALL_HEIGHTS = INT64_MAX;

/* A voxel map from above, x to the right and z down, with a pixel a block: the top block of each
 * column, lighter where higher, or only the blocks at `height`. Air is transparent. A tile map has
 * several pixels a tile, with its properties and units. With nothing to draw the size is 0. */
Image map_picture(const Map *map, int64_t height);

/* All heights, enlarged by a whole factor where it would be too small to look at as a file. */
Image map_poster(const Map *map);

/* The 16 slices of a chunk from above, in four rows, the lowest first. */
Image map_chunk_picture(const Map *map, const Chunk *chunk);

/* For legends, as 0xRRGGBB. A block has the color of a material that its name mentions, such as
 * water, or else one that its id gives. */
uint32_t map_block_color(const Map *map, uint8_t id);
uint32_t map_tile_color(const TileType *type);
