#include "dissect/map/json_document.h"

#include <ctype.h>

#include "dissect/base/limits.h"

enum {
    FEED_STEP = 4096,
};

static bool is_one_of(Bytes key, const char *const *names)
{
    while (*names && !bytes_is(key, *names))
        names++;
    return *names != nullptr;
}

static void take_data(Base64Data *data, Bytes text)
{
    data->bytes.size = 0;
    data->present = true;
    data->text_size = text.size;
    data->is_base64 = text_decode_base64(&data->bytes, text);
}

/* Of two members with one key the last counts, as in JavaScript. */
static MemberRoute begin_stream(JsonDocument *document, Bytes key, const JsonEvent *value)
{
    if (value->type == JSON_OBJECT && bytes_is(key, "blocks")) {
        map_release(document->blocks.map);
        document->blocks =
            (BlockStream){.map = map_new(nullptr), .offset = json_offset(document->parser)};
        return MEMBER_BLOCKS;
    }
    if (value->type == JSON_ARRAY && bytes_is(key, "chunks")) {
        if (!document->chunks)
            document->chunks = NEW(ChunkStream);
        map_release(document->chunks->map);
        *document->chunks = (ChunkStream){.map = map_new(nullptr)};
        return MEMBER_CHUNKS;
    }
    if (value->type == JSON_STRING && bytes_is(key, "data")) {
        take_data(&document->data, value->text);
        return MEMBER_SKIPPED;
    }
    return MEMBER_KEPT;
}

static MemberRoute route_member(JsonDocument *document, const JsonEvent *value)
{
    static const char *const lists[] = {"blockTypes", "typeMap",    "map",  "units",
                                        "prps",       "properties", nullptr};
    Bytes key = buffer_bytes(&document->key);
    MemberRoute route = document->streams ? begin_stream(document, key, value) : MEMBER_KEPT;
    document->has_other_blocks |=
        route == MEMBER_KEPT && bytes_is(key, "blocks") && value->type != JSON_NULL;
    bool unread =
        bytes_is(key, "entities") || (value->type == JSON_ARRAY && !is_one_of(key, lists));
    if (route == MEMBER_KEPT && unread)
        return MEMBER_SKIPPED;
    if (route == MEMBER_KEPT)
        json_tree_add(&document->tree, &(JsonEvent){JSON_KEY, 1, key});
    return route;
}

static bool on_outer_event(JsonDocument *document, const JsonEvent *event)
{
    if (event->depth == 0)
        return json_tree_add(&document->tree, event);
    if (event->type == JSON_KEY) {
        document->key.size = 0;
        buffer_add(&document->key, event->text);
        return true;
    }
    if (event->type != JSON_END)
        document->route = route_member(document, event);
    return document->route != MEMBER_KEPT || json_tree_add(&document->tree, event);
}

static bool on_event(void *context, const JsonEvent *event)
{
    JsonDocument *document = context;
    if (event->depth < 2)
        return on_outer_event(document, event);
    switch (document->route) {
    case MEMBER_BLOCKS:
        block_stream_add(&document->blocks, event, document->parser);
        return !document->blocks.map->over_limit;
    case MEMBER_CHUNKS:
        chunk_stream_add(document->chunks, event, document->parser);
        return !document->chunks->map->over_limit;
    case MEMBER_KEPT:
        return json_tree_add(&document->tree, event);
    default:
        return true;
    }
}

void json_document_open(JsonDocument *document, Map *map, bool streams)
{
    *document =
        (JsonDocument){map, .parser = json_parser_new(on_event, document), .streams = streams};
}

void json_document_free(JsonDocument *document)
{
    json_parser_free(document->parser);
    json_tree_clear(&document->tree);
    buffer_free(&document->key);
    buffer_free(&document->data.bytes);
    map_release(document->blocks.map);
    if (document->chunks)
        map_release(document->chunks->map);
    free(document->chunks);
}

/* Nearly all of chunk JSON is cells, which a loop reads several times faster than the parser does.
 * Inside `chunks` the parser is therefore fed up to each comma, to see whether a cell ended there.
 */
static size_t next_step(const JsonDocument *document, Bytes piece)
{
    piece = bytes_head(piece, FEED_STEP);
    const uint8_t *comma =
        document->route == MEMBER_CHUNKS ? memchr(piece.data, ',', piece.size) : nullptr;
    return comma ? (size_t)(comma - piece.data) + 1 : piece.size;
}

bool json_document_feed(JsonDocument *document, Bytes piece)
{
    if (!document->begun)
        piece = text_skip_bom(piece);
    document->begun = true;
    while (piece.size) {
        size_t size = next_step(document, piece);
        document->parsed += size;
        document->over_allowance |= document->parsed > parse_allowance(document->map);
        if (document->over_allowance ||
            json_feed(document->parser, bytes_head(piece, size)) != JSON_OK)
            return false;
        if (document->route == MEMBER_CHUNKS && piece.data[size - 1] == ',' &&
            document->chunks->last_cell_end == document->fed + size - 1) {
            Bytes rest = bytes_skip(piece, size);
            Bytes cells = bytes_head(rest, chunk_stream_take_cells(document->chunks, rest));
            json_pass_over(document->parser, cells);
            size += cells.size;
        }
        document->fed += size;
        piece = bytes_skip(piece, size);
    }
    return true;
}

bool json_document_finish(JsonDocument *document, bool whole, const char *where)
{
    Map *map = document->map;
    if (document->over_allowance) {
        fault_parse_allowance(map);
        document->failed = true;
        return false;
    }
    JsonStatus status = json_finish(document->parser);
    Phrase error = json_error(document->parser);
    if (status == JSON_BAD_SYNTAX || (status == JSON_CUT_SHORT && whole))
        map_fault(map, FINDING_MAP_BAD_JSON, "%s%s", where, error.text);
    else if (status == JSON_TOO_DEEP)
        map_fault(map, FINDING_LIMIT_DEPTH, "%s%s", where, error.text);
    else if (status == JSON_STOPPED && document->route == MEMBER_KEPT)
        map_fault(map, FINDING_LIMIT_MAP, "more than %d JSON values beside the blocks",
                  LIMIT_JSON_NODES);
    document->failed = status != JSON_OK;
    return !document->failed;
}

bool json_open_data(const JsonDocument *document)
{
    const Base64Data *data = &document->data;
    if (!data->present) {
        map_fault(document->map, FINDING_MAP_BAD_STRUCTURE, "it has no text named 'data'");
        return false;
    }
    PUSH(document->map->layers, (MapLayer){"base64", data->text_size});
    if (!data->is_base64)
        map_fault(document->map, FINDING_MAP_BAD_COMPRESSION, "data is not base64");
    return data->is_base64;
}

bool json_says_rotations(const JsonNode *root)
{
    return json_is(json_member(json_member(root, "options"), "rotations"), JSON_TRUE);
}

Phrase json_describe(const JsonNode *node)
{
    static const char *const words[] = {[JSON_NULL] = "null",
                                        [JSON_FALSE] = "false",
                                        [JSON_TRUE] = "true",
                                        [JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "a list"};
    if (json_is(node, JSON_NUMBER))
        return phrase("%.*s", PRINT_BYTES(bytes_head(node->text, 40)));
    if (json_is(node, JSON_STRING))
        return phrase("the text %.100s", text_quote(json_string(node)).text);
    return phrase("%s", node ? words[node->type] : "missing");
}

void json_check_total(Map *map, const JsonNode *root, const char *key, uint64_t actual)
{
    const JsonNode *total = json_member(json_member(root, "metadata"), key);
    int64_t declared;
    if (total && !(json_integer(total, &declared) && declared == (int64_t)actual))
        map_fault(map, FINDING_MAP_COUNT_MISMATCH, "metadata.%s is %s, but it holds %" PRIu64, key,
                  json_describe(total).text, actual);
}

static bool starts_with_marker(Bytes text)
{
    static const char *const markers[] = {"block",      "chunkSize\"", "origin\"",   "typeMap\"",
                                          "typemap\"",  "mpw\"",       "mapWidth\"", "minX\"",
                                          "modelUri\"", "algorithm\"", "varint",     "hytopia."};
    if (text.size < 2 || !isalpha(text.data[0]) || !isalpha(text.data[1]))
        return false;
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (memcmp(text.data, markers[i], 2) == 0 &&
            bytes_start_with(text, bytes_of_text(markers[i])))
            return true;
    return false;
}

/* Passing traffic is parsed only if a key of some map format stands near its start. */
static bool has_marker(Bytes head)
{
    for (size_t at = 0; at < head.size; at++)
        if (head.data[at] == '"' && starts_with_marker(bytes_skip(head, at + 1)))
            return true;
    bool ends_in_long_string =
        head.size == MAP_HEAD_BYTES && !bytes_contain(bytes_skip(head, MAP_HEAD_BYTES / 2), "\"");
    return ends_in_long_string && bytes_contain(head, "\"data\"");
}

static const MapFormat *format_by_telltale(Bytes head)
{
    const MapFormat *found = nullptr;
    for (const MapFormat *const *format = map_formats; *format; format++)
        for (size_t i = 0; (*format)->json && i < COUNT_OF((*format)->json->telltales); i++)
            if ((*format)->json->telltales[i] && bytes_contain(head, (*format)->json->telltales[i]))
                found = *format; /* the last, as several formats share the first one's key */
    return found;
}

/* A map file under a comment is not JSON, and is better told so than left unrecognised. */
bool json_map_starts(Bytes head, const MapOptions *options)
{
    Bytes text = text_trim(text_skip_bom(head));
    if (bytes_start_with(text, LITERAL("{")))
        return options->is_file || has_marker(head);
    bool has_comment =
        bytes_start_with(text, LITERAL("//")) || bytes_start_with(text, LITERAL("/*"));
    return has_comment && options->is_file && format_by_telltale(head);
}

typedef struct {
    Reading *reading;
    JsonDocument document;
    const MapFormat *suspect; /* by its telltale */
} JsonMap;

static bool feed(void *state, Bytes piece)
{
    JsonMap *json = state;
    if (!json->document.begun && json->reading->options.is_file)
        json->suspect = format_by_telltale(bytes_head(piece, MAP_HEAD_BYTES));
    return json_document_feed(&json->document, piece);
}

static const MapFormat *best_claimant(const JsonDocument *document, const JsonNode *root,
                                      Claim *best)
{
    const MapFormat *claimant = nullptr;
    *best = CLAIM_NONE;
    for (const MapFormat *const *format = map_formats; *format; format++) {
        Claim claim = (*format)->json ? (*format)->json->claim(document, root) : CLAIM_NONE;
        if (claim > *best) {
            *best = claim;
            claimant = *format;
        }
    }
    return claimant;
}

static void finish(void *state, bool whole)
{
    JsonMap *json = state;
    Reading *reading = json->reading;
    JsonDocument *document = &json->document;
    json_document_finish(document, whole, "");
    const JsonNode *root = json_tree_root(&document->tree);
    Claim claim = CLAIM_SURE;
    const MapFormat *format = reading->options.format;
    if (!format)
        format = best_claimant(document, root, &claim);
    if (!format && document->failed)
        format = json->suspect;
    if (format)
        format->json->read(reading, document, root);
    bool is_map = claim == CLAIM_SURE || reading->options.is_file ||
                  (!document->failed && reading_allows_guess(reading));
    if (is_map || reading->options.is_download)
        reading->map->format = format;
    reading->map->in_doubt = !is_map;
    json_document_free(document);
    free(json);
}

Stage json_map_stage(Reading *reading)
{
    static const StageType type = {feed, finish};
    JsonMap *json = NEW(JsonMap);
    json->reading = reading;
    json_document_open(&json->document, reading->map, true);
    return stage_new(reading->map, "JSON", &type, json);
}
