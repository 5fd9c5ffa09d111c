/* A JSON writer. Bytes that are not UTF-8 come out as U+FFFD, so the output is always valid. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/records/records.h"

/* Set `out`. With `indented_depth`, members down to that depth get a line each. */
typedef struct {
    Buffer *out;
    unsigned indented_depth;
    unsigned depth;
    bool needs_comma;
} JsonWriter;

/* `key` is null inside an array and at the top. `bracket` is '{' or '[', then '}' or ']'. */
void json_open(JsonWriter *json, const char *key, char bracket);
void json_close(JsonWriter *json, char bracket);

/* As json_open(), under a key that is someone else's text. */
void json_open_under(JsonWriter *json, Bytes key, char bracket);

/* Writes the comma and key of a value that the caller then adds to `out`. */
void json_put_key(JsonWriter *json, const char *key);

void json_put_integer(JsonWriter *json, const char *key, int64_t value);
void json_put_count(JsonWriter *json, const char *key, uint64_t value);
void json_put_ratio(JsonWriter *json, const char *key, double ratio);
void json_put_seconds(JsonWriter *json, const char *key, Nanos time);
void json_put_flag(JsonWriter *json, const char *key, bool value);
void json_put_bytes(JsonWriter *json, const char *key, Bytes text);
void json_put_text(JsonWriter *json, const char *key, const char *text); /* null for null */

void json_add_string(Buffer *out, Bytes text);

/* Numbers as programs read them, in CSV too. */
void add_plain_ratio(Buffer *out, double ratio);
void add_plain_seconds(Buffer *out, Nanos time);

/* Adds `scaled` / 10^`decimals`, with that many decimals. */
void add_decimal(Buffer *out, int64_t scaled, unsigned decimals);
