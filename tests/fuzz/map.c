/* Map formats, fed in pieces. */
#include "dissect/map/reader.h"
#include "tests/fuzz/target.h"

static const MapFormat *wanted_format()
{
    return map_format_by_name(bytes_of_text(target_name()));
}

static void run(Bytes input)
{
    MapReader *reader =
        map_reader_new((MapOptions){wanted_format(), .is_file = input.size % 4}, CODEC_NONE);
    for (size_t step = 1 + input.size % 251; input.size; step *= 2) {
        map_reader_feed(reader, bytes_head(input, step));
        input = bytes_skip(input, step);
    }
    Map *map = map_reader_finish(reader);
    if (map) {
        check_map(map);
        map_release(map);
    }
}

/* Mutations seldom get through compression, so a sample is also a seed without it. */
static void seed_sample(Bytes content)
{
    Map *map = map_read(content, (MapOptions){.is_file = true});
    if (!map)
        return;
    if (!wanted_format() || map->format == wanted_format()) {
        add_seed(content);
        Buffer *plain = arena_buffer();
        Codec codec = codec_by_magic(content) ? codec_by_magic(content) : CODEC_BROTLI;
        if (decode_whole(codec, &content, plain, 1 << 20, nullptr) == DECODE_END)
            add_seed(buffer_bytes(plain));
    }
    map_release(map);
}

static void seed_small(const MapFormat *format, Bytes content)
{
    if (!wanted_format() || format == wanted_format())
        add_seed(content);
}

static void seed()
{
    Bytes cells = make_repeated(make_hex("01 00"), 2048);
    Bytes metadata = LITERAL("{\"blockTypes\":[{\"id\":1}],\"options\":{\"rotations\":true}}");
    for_each_file("samples/maps/*", seed_sample);
    seed_small(&format_hytopia_map,
               LITERAL("{\"blockTypes\":[{\"id\":1,\"name\":\"oak\"}],"
                       "\"blocks\":{\"0,1,-2\":1,\"3,4,5\":{\"i\":1,\"r\":2}}}"));
    seed_small(&format_chunks_json,
               JOIN(LITERAL("{\"version\":1,\"chunkSize\":16,\"metadata\":{\"totalBlocks\":4095,"
                            "\"totalChunks\":1},\"chunks\":[{\"origin\":{\"x\":0,\"y\":16,\"z\":0},"
                            "\"blocks\":[0"),
                    make_repeated(LITERAL(",1"), 4095), LITERAL("]}]}")));
    seed_small(&format_mcb1, JOIN(LITERAL("MCB1\1\0\0\0"), make_zeros(12), make_le(1, 4),
                                  make_zeros(12), make_le(1, 2)));
    seed_small(
        &format_varint,
        LITERAL("{\"version\":\"1.0.0\",\"algorithm\":\"none\",\"data\":\"AgAAAAAAAAICAAAC\","
                "\"options\":{\"rotations\":false},"
                "\"bounds\":{\"minX\":0,\"minY\":0,\"minZ\":0}}"));
    seed_small(&format_hytchunk,
               JOIN(LITERAL("HYTCHUNK\1\0\0\0"), make_le(metadata.size, 1), metadata,
                    make_hex("01 00 20 00"), cells, make_hex("010003")));
    seed_small(&format_wire, JOIN(make_hex("91 82 a163 93 00 10 f0 a162 dc 1000"), cells));
    seed_small(
        &format_cwt_map,
        LITERAL("{\"mpw\":2,\"mph\":1,\"typeMap\":[\"PLIN\",\"1:MOOR:FRST\"],\"map\":[[0],[1]],"
                "\"prps\":[[0,0,0,\"CITY\",20,-1]],\"units\":[[0,\"INFT\",1,0,99,0,9,-1,0]]}"));
    seed_small(&format_cwt_map,
               LITERAL("{\"a\":{\"width\":2,\"height\":1,\"typemap\":[{\"type\":\"PLIN\"}],"
                       "\"map\":[[0,0]],\"props\":[],\"units\":[{\"id\":1,\"type\":\"INFT\","
                       "\"x\":0,\"y\":0,\"owner\":0}]}}"));
    seed_small(&format_cwt_index, LITERAL("0:INFT:INFT\r\n1:YETI:MECH\n"));
}

const Target target_map = {"map", run, seed};
