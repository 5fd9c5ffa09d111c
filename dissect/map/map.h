/* A map, whatever format it came in. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/map/tiles.h"
#include "dissect/map/voxels.h"
#include "dissect/records/records.h"

typedef struct MapFormat MapFormat;

typedef enum {
    MAP_VOXELS,
    MAP_TILES,
    MAP_TILE_TABLE, /* types alone, in the model of tiles */
} MapKind;

/* How one connection has fared with Brotli, so that many small payloads cannot buy many trials. */
typedef struct {
    uint64_t fed;    /* bytes */
    uint64_t misses; /* payloads that were tried as Brotli in vain */
} MapTrials;

typedef struct {
    const MapFormat *format;     /* skips detection */
    const TileCodes *tile_codes; /* null for the game's own */
    bool is_file;                /* worth a closer look than a passing body or packet */
    bool is_download;     /* a faulty one that only seems to be a map is still returned, in doubt */
    MapTrials *trials;    /* may be null */
    Allowance *allowance; /* likewise */
} MapOptions;

typedef struct Stage Stage;
typedef struct Reading Reading;
typedef struct JsonFormat JsonFormat;

/* A new format is a file that defines one of these, and a row in map.c. */
struct MapFormat {
    const char *name;
    MapKind kind;
    /* Whether the first bytes make its stage worth a try. */
    bool (*starts)(Bytes head, const MapOptions *options);
    Stage (*stage)(Reading *reading);
    const JsonFormat *json; /* null unless it is JSON, or may be wrapped in some */
    unsigned codecs;        /* a bit for each Codec that it can apply by itself */
    bool comes_in_packets;  /* as part of a game's init */
};

extern const MapFormat format_hytopia_map, format_chunks_json, format_mcb1, format_varint,
    format_hytchunk, format_wire, format_cwt_map, format_cwt_index;

/* Null if there is none of that name. */
const MapFormat *map_format_by_name(Bytes name);

/* Every format, ending with null. */
extern const MapFormat *const map_formats[];

/* All faults of one code: the first in words that are safe to print, and how many there were. */
typedef struct {
    FindingCode code;
    uint64_t count;
    char *text;
} MapFault;

/* One encoding around the content, and the size of the bytes that are in it. */
typedef struct {
    const char *name;
    uint64_t bytes;
} MapLayer;

/* The names of block ids. The maps of one connection share them. */
typedef struct {
    uint32_t references;
    char *names[BLOCK_IDS]; /* safe to print; "" for a type without a name, null for no type */
} BlockNames;

struct Map {
    uint32_t references;
    const MapFormat *format;
    char *path;      /* of the request, or null; freed with the map */
    uint32_t offset; /* of its message, in a packet */
    uint64_t wire_bytes;
    bool over_limit;
    bool in_doubt; /* it has errors, and may be another program's data */
    ARRAY(MapFault) faults;
    ARRAY(MapLayer) layers; /* outermost first */

    /* The format's kind says which model holds the content. The other is empty. */
    Voxels voxels;
    BlockNames *names; /* null if the map came without block types */
    Tiles tiles;
};

Map *map_new(const MapFormat *format);
Map *map_retain(Map *map);
void map_release(Map *map);
bool map_has_errors(const Map *map);

static inline bool map_is_tiles(const Map *map)
{
    return map->format->kind != MAP_VOXELS;
}

static inline bool map_is_table(const Map *map)
{
    return map->format->kind == MAP_TILE_TABLE;
}

/* What ratios are measured against: a byte for each cell of the chunks that hold a block, or a byte
 * a tile and nine a table entry. */
uint64_t map_plain_bytes(const Map *map);

/* The size of what a layer holds: the next layer, or for the innermost the plain bytes. */
static inline uint64_t map_layer_content(const Map *map, size_t layer)
{
    return layer + 1 < map->layers.count ? map->layers.items[layer + 1].bytes
                                         : map_plain_bytes(map);
}

/* Safe to print. "" where there is none. */
const char *map_block_name(const Map *map, uint8_t id);

/* Only the first fault of a code is put into words. A limit.* code sets `over_limit`. */
[[gnu::format(printf, 3, 4)]]
void map_fault(Map *map, FindingCode code, const char *format, ...);

/* Moves the voxels of `from` to `map`, and adds its faults. */
void map_take_blocks(Map *map, Map *from);

BlockNames *block_names_new();
/* Trades a reference, which may be null, for names that may be changed. */
BlockNames *block_names_unshare(BlockNames *names);
void block_names_release(BlockNames *names);
void block_names_set(BlockNames *names, uint8_t id, Bytes name);
