#include "analyzer/mutate/maps.h"
#include "dissect/base/hash.h"
#include "tests/support/maps.h"
#include "tests/support/suite.h"

typedef struct {
    const MapFormat *format;
    bool reached[FINDING_COUNT];
    size_t count, sound;
    uint64_t hash;
} Harvest;

static void judge(void *context, Bytes mutant, const char *mutation)
{
    Harvest *harvest = context;
    Map *map = map_read(mutant, (MapOptions){harvest->format, .is_file = true});
    if (harvest->count++ == 0) {
        assert_string_equal(mutation, "unchanged");
        assert_map_codes(map, "");
    }
    assert_in_range(mutant.size, 1, 128 * 1024);
    FOR_EACH (fault, map->faults)
        harvest->reached[fault->code] = true;
    harvest->sound += !map->faults.count;
    harvest->hash = hash_bytes(mutant, harvest->hash);
    map_release(map);
}

static Harvest harvest_of(const Map *seed, uint64_t random_seed, size_t wanted)
{
    Harvest harvest = {seed->format};
    mutate_map(seed, false, random_seed, wanted, judge, &harvest);
    return harvest;
}

static void assert_reaches(const Map *seed, const char *codes)
{
    Harvest harvest = harvest_of(seed, 1, 0);
    Buffer *reached = arena_buffer();
    for (FindingCode code = 0; code < FINDING_COUNT; code++)
        if (harvest.reached[code])
            buffer_printf(reached, "%s%s", reached->size ? " " : "",
                          strchr(finding_kinds[code].code, '.') + 1);
    assert_string_equal(buffer_text(reached), codes);
    assert_true(harvest.sound > 1);
}

static Map *world_as(const MapFormat *format, Codec codec)
{
    return maps_as(maps_encode(maps_world(400, false), format, (MapStyle){codec}), format);
}

TEST(voxel_mutants_reach_every_finding_of_their_format)
{
    assert_reaches(
        world_as(&format_hytopia_map, CODEC_NONE),
        "bad-json bad-structure block-id-range duplicate-block undefined-block-type air-block");
    assert_reaches(world_as(&format_chunks_json, CODEC_BROTLI),
                   "bad-compression bad-json bad-structure block-id-range count-mismatch "
                   "trailing-bytes duplicate-chunk");
    assert_reaches(world_as(&format_mcb1, CODEC_NONE),
                   "truncated bad-structure block-id-range block-outside-chunk trailing-bytes "
                   "duplicate-chunk duplicate-block air-block");
    assert_reaches(world_as(&format_varint, CODEC_BROTLI),
                   "truncated bad-compression bad-json bad-structure block-id-range count-mismatch "
                   "trailing-bytes duplicate-block undefined-block-type air-block");
    assert_reaches(world_as(&format_hytchunk, CODEC_GZIP),
                   "truncated bad-compression bad-json bad-structure block-id-range trailing-bytes "
                   "duplicate-chunk undefined-block-type");
    assert_reaches(world_as(&format_wire, CODEC_NONE),
                   "bad-packet bad-structure block-id-range duplicate-chunk undefined-block-type");
}

TEST(tile_mutants_reach_every_finding_of_their_format)
{
    Map *grid = maps_file(maps_json("{'mpw':1,'mph':2,'typeMap':['SEAS','FRST'],'map':[[0,1]]}"));
    const char *codes = "bad-json bad-structure index-out-of-range off-map duplicate-id "
                        "duplicate-type unknown-type";
    assert_reaches(grid, codes);
    assert_reaches(maps_file(maps_encode(grid, &format_cwt_map, (MapStyle){.in_rows = true})),
                   codes);
    assert_reaches(maps_file(LITERAL("5:TANK:TANK")),
                   "bad-structure index-out-of-range duplicate-type unknown-type");
}

TEST(a_broken_seed_still_gives_a_sound_crop)
{
    for (const MapFormat *const *format = map_formats; *format; format++)
        assert_true(harvest_of(maps_as(LITERAL("{"), *format), 1, 0).count > 20);
}

TEST(the_seed_decides_the_random_mutants)
{
    Map *seed = world_as(&format_varint, CODEC_GZIP);
    Harvest first = harvest_of(seed, 7, 1500);
    assert_in_range(first.count, 1450, 1500);
    assert_true(first.hash == harvest_of(seed, 7, 1500).hash);
    assert_true(first.hash != harvest_of(seed, 8, 1500).hash);
}

SUITE(CASE(voxel_mutants_reach_every_finding_of_their_format),
      CASE(tile_mutants_reach_every_finding_of_their_format),
      CASE(a_broken_seed_still_gives_a_sound_crop), CASE(the_seed_decides_the_random_mutants))
