#include "dissect/transport/http_body.h"

#include "dissect/base/text.h"
#include "dissect/map/reader.h"

struct HttpBody {
    Inlet *inlet;
    Direction from;
    MapReader *reader;
    char *path;
    BodyEnd at_best; /* a range is no more whole than its part of the file */
    bool may_be_map; /* by its type and its first byte */
    uint64_t size;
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

/* Maps are served under any type but those of a page's other parts. */
static bool type_allows_map(Bytes type)
{
    static const char *const others[] = {"image/", "audio/", "video/", "font", "model/",
                                         "html",   "css",    "script", "wasm"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_contains_fold(type, others[i]))
            return false;
    return true;
}

/* Takes a Content-Range: "bytes FIRST-LAST/SIZE". */
static BodyEnd extent_of_range(Bytes range)
{
    (void)bytes_split(&range, ' ');
    int64_t first, last, size;
    if (!text_to_integer(text_trim(bytes_split(&range, '-')), &first) || first != 0)
        return BODY_DAMAGED;
    bool is_all = text_to_integer(bytes_split(&range, '/'), &last) &&
                  text_to_integer(range, &size) && last + 1 == size;
    return is_all ? BODY_WHOLE : BODY_CUT;
}

HttpBody *body_begin(Inlet *inlet, Direction from, const HttpHead *head)
{
    const char *path = inlet_connection(inlet)->path;
    MapOptions options = session_map_options(inlet_session(inlet));
    options.is_download = from == FROM_SERVER;
    HttpBody *body = NEW(HttpBody);
    *body = (HttpBody){
        .inlet = inlet,
        .from = from,
        .reader = map_reader_new(options, codec_of_coding(buffer_bytes(&head->content_coding))),
        .path = path ? memory_copy(bytes_of_text(path)) : nullptr,
        .may_be_map = type_allows_map(buffer_bytes(&head->content_type))};
    if (head->status == STATUS_PARTIAL)
        body->at_best = extent_of_range(buffer_bytes(&head->content_range));
    return body;
}

void body_feed(HttpBody *body, Bytes piece)
{
    /* Text that starts as JSON or markup is recognised by that start, whatever is lost later. */
    if (body->size == 0 && piece.size && body->at_best != BODY_DAMAGED && piece.data[0] &&
        strchr("{[<", piece.data[0]))
        body->may_be_map = false;
    body->size += piece.size;
    dissector_settle(body->inlet->dissector); /* the reader draws on what is the session's */
    map_reader_feed(body->reader, piece);
}

static void report_part(const HttpBody *body, const Map *map, Stamp stamp)
{
    Session *session = inlet_session(body->inlet);
    Phrase path = text_quote(bytes_of_text(body->path ? body->path : "a request"));
    session_miss(session, CAUSE_PART_OF_BODY);
    if (map && !map->in_doubt) {
        session->connection->game = true;
        account_add_game(dissector_account(session->dissector), session->connection);
    }
    session_report(session, FINDING_CAPTURE_CUT_OFF, place_at(stamp),
                   "the body of %s %s%s and was not recorded whole, so it is not checked",
                   path.text, map ? "is a " : "may be a map", map ? map->format->name : "");
}

void body_end(HttpBody *body, Stamp stamp, BodyEnd end)
{
    Session *session = inlet_session(body->inlet);
    Map *map = map_reader_finish(body->reader);
    end = GREATER(end, body->at_best);
    if (map && (end == BODY_WHOLE || (end == BODY_DAMAGED && !map_has_errors(map)))) {
        map->path = body->path;
        body->path = nullptr;
        session_map(session, &(Packet){.stamp = stamp, .from = body->from}, map);
    } else if (map || (end == BODY_DAMAGED && body->may_be_map)) {
        report_part(body, map, stamp);
        map_release(map);
    }
    free(body->path);
    free(body);
}
