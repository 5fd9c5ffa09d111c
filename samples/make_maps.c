/* Writes the sample maps into the folder that is its argument. */
#include <stdio.h>

#include "analyzer/encode/map.h"
#include "analyzer/os/files.h"
#include "dissect/map/reader.h"
#include "samples/island.h"

enum {
    ISLAND_EDGE = 32,
};

/* In the newer layout, whose rows can be read as a picture. The client lacks LAVA. */
static const char river_crossing[] =
    "{\"CWT\": {\"width\": 12, \"height\": 8,"
    "\"typemap\": [\"PLIN\", \"FRST\", \"MNTN\", \"RIVR\", \"ROAD\", \"BRDG\", \"SEAS\", "
    "\"7:LAVA:FIRE\"],"
    "\"map\": [[2,2,1,0,0,3,0,0,1,1,2,7],"
    "          [2,0,0,0,0,3,0,0,0,0,2,2],"
    "          [1,0,4,4,4,5,4,4,0,0,0,1],"
    "          [0,0,4,0,1,3,3,4,0,1,0,0],"
    "          [0,0,4,0,0,0,3,4,4,4,0,0],"
    "          [1,0,0,0,1,0,3,0,0,0,0,1],"
    "          [6,6,0,0,0,3,3,1,0,0,0,2],"
    "          [6,6,6,6,6,6,6,6,6,0,2,2]],"
    "\"props\": [[0,1,2,\"HQTR\",20,0], [1,2,5,\"BASE\",20,0], [2,10,4,\"HQTR\",20,1],"
    "            [3,9,2,\"BASE\",20,1], [4,4,1,\"CITY\",20,-1], [5,7,5,\"CITY\",20,-1]],"
    "\"units\": [[0,\"INFT\",2,5,99,0,99,-1,0], [1,\"TANK\",4,2,99,9,70,-1,0],"
    "            [2,\"INFT\",8,4,99,0,99,-1,1], [3,\"ARTY\",8,1,99,9,50,-1,1]]}}";

static const char unit_table[] =
    "0:INFT:INFT\n1:MECH:INFT\n2:TANK:TANK\n3:ARTY:ARTY\n4:HOVR:RECN\n5:DRGN:WYRM\n";

static void write_map(const char *folder, const char *name, const Map *map, const MapFormat *format,
                      MapStyle style)
{
    Buffer path = {}, content = {};
    Error error;
    buffer_printf(&path, "%s/%s", folder, name);
    encode_map(&content, map, format, style);
    if (!folder_make(folder, &error) ||
        !file_write(buffer_text(&path), buffer_bytes(&content), &error)) {
        fprintf(stderr, "make-maps: %s\n", error.text);
        exit(2);
    }
    buffer_free(&path);
    buffer_free(&content);
}

static void write_islands(const char *folder)
{
    Map *island = island_new(ISLAND_EDGE, false), *grown = island_new(ISLAND_EDGE, true);
    MapStyle brotli = {.codec = CODEC_BROTLI, .keyed_cells = true};
    write_map(folder, "island.json", island, &format_hytopia_map, (MapStyle){});
    write_map(folder, "island.chunks", island, &format_chunks_json, brotli);
    write_map(folder, "island.mcb1.bin", island, &format_mcb1, (MapStyle){});
    write_map(folder, "island.varint.json", island, &format_varint, brotli);
    write_map(folder, "island.hytchunk.bin", island, &format_hytchunk, brotli);
    write_map(folder, "island.packet.bin", island, &format_wire,
              (MapStyle){.codec = CODEC_GZIP, .records = true});
    write_map(folder, "island-grown.hytchunk.bin", grown, &format_hytchunk, brotli);
    map_release(island);
    map_release(grown);
}

static void write_tile_maps(const char *folder)
{
    MapOptions options = {.is_file = true};
    Map *river = map_read(bytes_of_text(river_crossing), options);
    Map *units = map_read(bytes_of_text(unit_table), options);
    write_map(folder, "river-columns.json", river, &format_cwt_map, (MapStyle){.roomy = true});
    write_map(folder, "river-rows.json", river, &format_cwt_map,
              (MapStyle){.roomy = true, .in_rows = true});
    write_map(folder, "units.txt", units, &format_cwt_index, (MapStyle){});
    map_release(river);
    map_release(units);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: make-maps FOLDER\n", stderr);
        return 2;
    }
    write_islands(argv[1]);
    write_tile_maps(argv[1]);
    return 0;
}
