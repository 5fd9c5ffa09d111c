/* Measures how fast each voxel format is read, or writes a world of a given size in each.
 *
 *     bench-maps [BLOCKS]
 *     bench-maps --write FOLDER BLOCKS
 */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "analyzer/encode/map.h"
#include "analyzer/os/files.h"
#include "dissect/map/reader.h"
#include "samples/island.h"

static constexpr int DEFAULT_BLOCKS = 1'000'000;
static constexpr int MOST_BLOCKS = 50'000'000;

enum {
    RUNS = 5,
    PIECE_BYTES = 256 * 1024,
};

typedef struct {
    const char *label, *file;
    const MapFormat *format;
    MapStyle style;
    double blocks_target, bytes_target; /* in millions a second; 0 for none */
} Subject;

static const Subject subjects[] = {
    {"MCB1", "world.mcb1.bin", &format_mcb1, {}, 100, 0},
    {"varint, Brotli", "world.varint.json", &format_varint, {CODEC_BROTLI}, 30, 0},
    {"HYTCHUNK, Brotli", "world.hytchunk.bin", &format_hytchunk, {CODEC_BROTLI}, 0, 0},
    {"wire chunks", "world.packet.bin", &format_wire, {.records = true}, 0, 300},
    {"hytopia-map JSON", "world.json", &format_hytopia_map, {}, 0, 100},
    {"chunk JSON, Brotli",
     "world.chunks",
     &format_chunks_json,
     {CODEC_BROTLI, .keyed_cells = true},
     0,
     150},
    {"chunk JSON, arrays", "world.arrays.chunks", &format_chunks_json, {CODEC_BROTLI}, 0, 150},
};

static Map *world_of(double blocks)
{
    const int32_t trial_edge = 128;
    Map *trial = island_new(trial_edge, false);
    double edge = trial_edge * sqrt(blocks / (double)trial->voxels.blocks);
    map_release(trial);
    return island_new(GREATER((int32_t)ceil(edge / 2) * 2, 8), false);
}

static double cpu_seconds()
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static Map *read_in_pieces(Bytes bytes, const MapFormat *format)
{
    MapReader *reader = map_reader_new((MapOptions){format, .is_file = true}, CODEC_NONE);
    for (; bytes.size; bytes = bytes_skip(bytes, PIECE_BYTES))
        map_reader_feed(reader, bytes_head(bytes, PIECE_BYTES));
    return map_reader_finish(reader);
}

/* Megabytes are those of the innermost layer, and the time includes decompression. */
static bool measure(const Subject *subject, const Map *world, Bytes bytes)
{
    double best = INFINITY, inner_bytes = 0;
    for (int run = 0; run < RUNS; run++) {
        double start = cpu_seconds();
        Map *map = read_in_pieces(bytes, subject->format);
        best = fmin(best, cpu_seconds() - start);
        bool same = map && !map->faults.count && map->voxels.blocks == world->voxels.blocks;
        inner_bytes = same ? (double)LAST(map->layers).bytes : 0;
        map_release(map);
        if (!same) {
            fprintf(stderr, "bench-maps: %s was not read back whole\n", subject->label);
            return false;
        }
    }
    double blocks = (double)world->voxels.blocks / best / 1e6, megabytes = inner_bytes / best / 1e6;
    printf("%-20s %9.1f %9.1f %12.1f %8.0f", subject->label, inner_bytes / 1e6, best * 1e3, blocks,
           megabytes);
    if (subject->blocks_target > 0)
        printf("  %3.0f M/s  %s", subject->blocks_target,
               blocks >= subject->blocks_target ? "met" : "MISSED");
    if (subject->bytes_target > 0)
        printf("  %3.0f MB/s %s", subject->bytes_target,
               megabytes >= subject->bytes_target ? "met" : "MISSED");
    printf("\n");
    return true;
}

static bool save(const char *folder, const Subject *subject, Bytes bytes)
{
    Buffer path = {};
    Error error;
    buffer_printf(&path, "%s/%s", folder, subject->file);
    bool saved = folder_make(folder, &error) && file_write(buffer_text(&path), bytes, &error);
    fprintf(saved ? stdout : stderr, "%s\n", saved ? buffer_text(&path) : error.text);
    buffer_free(&path);
    return saved;
}

int main(int argc, char **argv)
{
    const char *folder = argc == 4 && strcmp(argv[1], "--write") == 0 ? argv[2] : nullptr;
    double blocks = argc > 1 ? strtod(argv[argc - 1], nullptr) : DEFAULT_BLOCKS;
    if ((argc > 2 && !folder) || !(blocks >= 1 && blocks <= MOST_BLOCKS)) {
        fputs("usage: bench-maps [BLOCKS]\n       bench-maps --write FOLDER BLOCKS\n", stderr);
        return 2;
    }
    Map *world = world_of(blocks);
    printf("%llu blocks in %llu chunks\n", (unsigned long long)world->voxels.blocks,
           (unsigned long long)world->voxels.filled_chunks);
    if (!folder)
        printf("%-20s %9s %9s %12s %8s  target\n", "format", "MB", "CPU ms", "M blocks/s", "MB/s");
    bool fine = true;
    for (size_t i = 0; fine && i < COUNT_OF(subjects); i++) {
        Buffer bytes = {};
        encode_map(&bytes, world, subjects[i].format, subjects[i].style);
        fine = folder ? save(folder, &subjects[i], buffer_bytes(&bytes))
                      : measure(&subjects[i], world, buffer_bytes(&bytes));
        buffer_free(&bytes);
    }
    map_release(world);
    return fine ? 0 : 2;
}
