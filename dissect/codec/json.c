#include "dissect/codec/json.h"

#include <inttypes.h>
#include <stdio.h>

#include <yajl/yajl_parse.h>

#include "dissect/base/limits.h"

struct JsonParser {
    yajl_handle yajl;
    yajl_alloc_funcs allocator;
    JsonHandler *handler;
    void *context;
    JsonStatus status;
    uint32_t depth;
    bool saw_event;
    Buffer batch;
    size_t quiet_bytes; /* parsed since a piece last gave an event */
    uint64_t offset, line, line_start;
    Phrase reason;
};

static int emit(void *context, JsonType type, const void *text, size_t size)
{
    JsonParser *parser = context;
    parser->saw_event = true;
    return parser->handler(parser->context, &(JsonEvent){type, parser->depth, {text, size}});
}

static int on_null(void *context)
{
    return emit(context, JSON_NULL, "", 0);
}

static int on_boolean(void *context, int value)
{
    return emit(context, value ? JSON_TRUE : JSON_FALSE, "", 0);
}

static int on_number(void *context, const char *text, size_t size)
{
    return emit(context, JSON_NUMBER, text, size);
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return emit(context, JSON_STRING, text, size);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    return emit(context, JSON_KEY, text, size);
}

static int open_container(JsonParser *parser, JsonType type)
{
    if (parser->depth == LIMIT_NESTING) {
        parser->status = JSON_TOO_DEEP;
        parser->reason = phrase("nested more than %d deep", LIMIT_NESTING);
        return 0;
    }
    int go_on = emit(parser, type, "", 0);
    parser->depth++;
    return go_on;
}

static int on_object(void *context)
{
    return open_container(context, JSON_OBJECT);
}

static int on_array(void *context)
{
    return open_container(context, JSON_ARRAY);
}

static int on_end(void *context)
{
    ((JsonParser *)context)->depth--;
    return emit(context, JSON_END, "", 0);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

/* yajl does not check its own allocations. */
static void *reallocate(void *, void *old, size_t size)
{
    return memory_resize(old, size, 1);
}

static void *allocate(void *context, size_t size)
{
    return reallocate(context, nullptr, size);
}

static void release(void *, void *memory)
{
    free(memory);
}

JsonParser *json_parser_new(JsonHandler *handler, void *context)
{
    JsonParser *parser = NEW(JsonParser);
    *parser = (JsonParser){.allocator = {allocate, reallocate, release, nullptr},
                           .handler = handler,
                           .context = context,
                           .line = 1};
    parser->yajl = yajl_alloc(&callbacks, &parser->allocator, parser);
    /* A name saved as Latin-1 does not make a file unreadable. Text is escaped where it is shown.
     */
    yajl_config(parser->yajl, yajl_dont_validate_strings, 1);
    return parser;
}

void json_parser_free(JsonParser *parser)
{
    if (!parser)
        return;
    yajl_free(parser->yajl);
    buffer_free(&parser->batch);
    free(parser);
}

static void count_lines(JsonParser *parser, Bytes parsed)
{
    const uint8_t *newline;
    while (parsed.size && (newline = memchr(parsed.data, '\n', parsed.size))) {
        size_t length = (size_t)(newline - parsed.data) + 1;
        parser->line++;
        parser->line_start = parser->offset += length;
        parsed = bytes_skip(parsed, length);
    }
    parser->offset += parsed.size;
}

static void note_failure(JsonParser *parser, yajl_status status)
{
    if (parser->status != JSON_OK)
        return;
    parser->status = status == yajl_status_client_canceled ? JSON_STOPPED : JSON_BAD_SYNTAX;
    unsigned char *message = yajl_get_error(parser->yajl, 0, nullptr, 0);
    Bytes reason = bytes_of_text((const char *)message);
    (void)bytes_split(&reason, ':');
    parser->reason = phrase("%.*s", PRINT_BYTES(text_trim(reason)));
    yajl_free_error(parser->yajl, message);
}

static void parse(JsonParser *parser, Bytes piece)
{
    parser->saw_event = false;
    yajl_status status = yajl_parse(parser->yajl, piece.data, piece.size);
    parser->quiet_bytes = parser->saw_event ? 0 : parser->quiet_bytes + piece.size;
    if (status != yajl_status_ok) {
        piece = bytes_head(piece, yajl_get_bytes_consumed(parser->yajl));
        note_failure(parser, status);
    }
    count_lines(parser, piece);
}

/* yajl reads an unfinished token again with each piece, which is quadratic for a long string.
 * Doubling the pieces while no token ends makes it linear. */
JsonStatus json_feed(JsonParser *parser, Bytes piece)
{
    if (parser->status != JSON_OK)
        return parser->status;
    if (parser->batch.size == 0 && piece.size >= parser->quiet_bytes) {
        parse(parser, piece);
        return parser->status;
    }
    buffer_add(&parser->batch, piece);
    if (parser->batch.size >= parser->quiet_bytes) {
        parse(parser, buffer_bytes(&parser->batch));
        buffer_reset(&parser->batch);
    }
    return parser->status;
}

JsonStatus json_finish(JsonParser *parser)
{
    if (parser->status == JSON_OK)
        parse(parser, buffer_bytes(&parser->batch));
    buffer_free(&parser->batch);
    if (parser->status == JSON_OK && yajl_complete_parse(parser->yajl) != yajl_status_ok) {
        parser->status = JSON_CUT_SHORT;
        parser->reason = phrase("the text ends before its value does");
    }
    return parser->status;
}

void json_pass_over(JsonParser *parser, Bytes text)
{
    count_lines(parser, text);
}

uint64_t json_offset(const JsonParser *parser)
{
    return parser->offset + yajl_get_bytes_consumed(parser->yajl);
}

Phrase json_error(const JsonParser *parser)
{
    uint64_t column = GREATER(parser->offset - parser->line_start, 1);
    return phrase("line %" PRIu64 ", column %" PRIu64 ": %s", parser->line, column,
                  parser->reason.text);
}

double json_text_to_real(Bytes text)
{
    return strtod(phrase("%.*s", PRINT_BYTES(bytes_head(text, 100))).text, nullptr);
}

bool json_text_to_integer(Bytes text, int64_t *value)
{
    if (text_to_integer(text, value))
        return true;
    double real = json_text_to_real(text);
    if (real < -9e18 || real > 9e18)
        return false;
    *value = (int64_t)real;
    return (double)*value == real;
}
