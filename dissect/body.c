#include "dissect/body.h"

#include "dissect/base/text.h"
#include "dissect/map/reader.h"

struct Body {
    Session *session;
    Direction from;
    MapReader *reader;
    char *path;
};

static Codec codec_of_coding(Bytes coding)
{
    static const struct {
        const char *name;
        Codec codec;
    } codings[] = {{"gzip", CODEC_GZIP},
                   {"x-gzip", CODEC_GZIP},
                   {"deflate", CODEC_ZLIB},
                   {"br", CODEC_BROTLI},
                   {"zstd", CODEC_ZSTD}};
    for (size_t i = 0; i < COUNT_OF(codings); i++)
        if (text_equal_fold(text_trim(coding), codings[i].name))
            return codings[i].codec;
    return CODEC_NONE;
}

Body *body_begin(Session *session, Direction from, Bytes coding)
{
    const char *path = session->connection->path;
    Body *body = NEW(Body);
    *body =
        (Body){session, from, map_reader_new(session_map_options(session), codec_of_coding(coding)),
               path ? memory_copy(bytes_of_text(path)) : NULL};
    return body;
}

void body_feed(Body *body, Bytes piece)
{
    map_reader_feed(body->reader, piece);
}

void body_end(Body *body, Stamp stamp, bool whole)
{
    Session *session = body->session;
    Map *map = map_reader_finish(body->reader);
    if (map && !whole && map_has_errors(map)) {
        session->connection->game = session->connection->missing = true;
        session_report(session, FINDING_CAPTURE_CUT_OFF, place_at(stamp),
                       "only part of a %s body was captured, so it is not checked",
                       map->format->name);
        map_release(map);
    } else if (map) {
        map->path = body->path;
        body->path = NULL;
        session_map(session, &(Packet){.stamp = stamp, .from = body->from}, map);
    }
    free(body->path);
    free(body);
}
