/* JSON as a stream of events, fed in pieces. This is the only user of yajl. */
#pragma once

#include "dissect/base/text.h"

typedef enum {
    JSON_NULL,
    JSON_FALSE,
    JSON_TRUE,
    JSON_NUMBER,
    JSON_STRING,
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_KEY,
    JSON_END, /* of an object or array */
} JsonType;

typedef struct {
    JsonType type;
    uint32_t depth; /* how many objects and arrays are around it; a JSON_END has its opener's */
    Bytes text;     /* of a key, a string or a number */
} JsonEvent;

typedef enum {
    JSON_OK,
    JSON_STOPPED, /* by the handler */
    JSON_BAD_SYNTAX,
    JSON_CUT_SHORT,
    JSON_TOO_DEEP,
} JsonStatus;

/* Returns false to stop. */
typedef bool JsonHandler(void *context, const JsonEvent *event);

typedef struct JsonParser JsonParser;

JsonParser *json_parser_new(JsonHandler *handler, void *context);
void json_parser_free(JsonParser *parser);

/* Once either has failed, both keep returning that status. */
JsonStatus json_feed(JsonParser *parser, Bytes piece);
JsonStatus json_finish(JsonParser *parser);

/* Counts text that the caller has read by itself, so that offsets and lines stay true. */
void json_pass_over(JsonParser *parser, Bytes text);

/* How many bytes are parsed. A handler may ask. */
uint64_t json_offset(const JsonParser *parser);

/* What failed, with its line and column. */
Phrase json_error(const JsonParser *parser);

/* Reads the text of a JSON_NUMBER. For an integer, 7.0 and 7e0 count and 7.5 does not. */
double json_text_to_real(Bytes text);
bool json_text_to_integer(Bytes text, int64_t *value);

/* Most numbers in a map are one or two digits. */
ALWAYS_INLINE bool json_event_integer(const JsonEvent *event, int64_t *value)
{
    if (event->type != JSON_NUMBER)
        return false;
    const uint8_t *text = event->text.data;
    if (event->text.size > 2 || text[0] == '-')
        return json_text_to_integer(event->text, value);
    *value = event->text.size == 1 ? text[0] - '0' : (text[0] - '0') * 10 + (text[1] - '0');
    return true;
}
