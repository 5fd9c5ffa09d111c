#include "analyzer/encode/json.h"

#include <math.h>

#include "analyzer/words/units.h"

static bool is_plain(uint8_t byte)
{
    return byte >= 0x20 && byte < 0x7f && byte != '"' && byte != '\\';
}

void json_add_string(Buffer *out, Bytes text)
{
    buffer_add_byte(out, '"');
    while (text.size) {
        size_t length = 0;
        while (length < text.size && is_plain(text.data[length]))
            length++;
        uint32_t character = 0;
        if (length == 0)
            length = utf8_decode(text, &character);
        if (length == 0)
            buffer_add_text(out, "\\ufffd");
        else if (character == '"' || character == '\\')
            buffer_printf(out, "\\%c", (char)character);
        else if (!is_plain(text.data[0]) && text_is_control(character))
            buffer_printf(out, "\\u%04x", character);
        else
            buffer_add(out, bytes_head(text, length));
        text = bytes_skip(text, length ? length : 1);
    }
    buffer_add_byte(out, '"');
}

void add_decimal(Buffer *out, int64_t scaled, unsigned decimals)
{
    int64_t unit = 1, magnitude = llabs(scaled);
    for (unsigned i = 0; i < decimals; i++)
        unit *= 10;
    if (scaled < 0)
        buffer_add_byte(out, '-');
    add_integer(out, magnitude / unit);
    size_t point = out->size;
    add_integer(out,
                unit + magnitude % unit); /* the leading 1 keeps the zeros, and becomes the point */
    out->data[point] = '.';
}

void add_plain_ratio(Buffer *out, double ratio)
{
    add_decimal(out, llround(ratio * 1000), 3);
}

void add_plain_seconds(Buffer *out, Nanos time)
{
    add_decimal(out, time / 1000, 6);
}

static void break_line(JsonWriter *json)
{
    buffer_add_byte(json->out, '\n');
    buffer_fill(json->out, ' ', 2 * (size_t)json->depth);
}

void json_put_key(JsonWriter *json, const char *key)
{
    if (json->needs_comma && json->depth)
        buffer_add_byte(json->out, ',');
    if (json->depth && json->depth <= json->indented_depth)
        break_line(json);
    else if (json->needs_comma && json->indented_depth)
        buffer_add_byte(json->out, ' ');
    if (key) {
        json_add_string(json->out, bytes_of_text(key));
        buffer_add_text(json->out, json->indented_depth ? ": " : ":");
    }
    json->needs_comma = true;
}

static void open_value(JsonWriter *json, char bracket)
{
    buffer_add_byte(json->out, (uint8_t)bracket);
    json->depth++;
    json->needs_comma = false;
}

void json_open(JsonWriter *json, const char *key, char bracket)
{
    json_put_key(json, key);
    open_value(json, bracket);
}

void json_open_under(JsonWriter *json, Bytes key, char bracket)
{
    json_put_key(json, nullptr);
    json_add_string(json->out, key);
    buffer_add_text(json->out, json->indented_depth ? ": " : ":");
    open_value(json, bracket);
}

void json_close(JsonWriter *json, char bracket)
{
    if (json->depth-- <= json->indented_depth && json->needs_comma)
        break_line(json);
    buffer_add_byte(json->out, (uint8_t)bracket);
    json->needs_comma = json->depth > 0;
}

void json_put_integer(JsonWriter *json, const char *key, int64_t value)
{
    json_put_key(json, key);
    add_integer(json->out, value);
}

void json_put_count(JsonWriter *json, const char *key, uint64_t value)
{
    json_put_integer(json, key, (int64_t)value);
}

void json_put_ratio(JsonWriter *json, const char *key, double ratio)
{
    json_put_key(json, key);
    add_plain_ratio(json->out, ratio);
}

void json_put_seconds(JsonWriter *json, const char *key, Nanos time)
{
    json_put_key(json, key);
    add_plain_seconds(json->out, time);
}

void json_put_flag(JsonWriter *json, const char *key, bool value)
{
    json_put_key(json, key);
    buffer_add_text(json->out, value ? "true" : "false");
}

void json_put_bytes(JsonWriter *json, const char *key, Bytes text)
{
    json_put_key(json, key);
    json_add_string(json->out, text);
}

void json_put_text(JsonWriter *json, const char *key, const char *text)
{
    json_put_key(json, key);
    if (text)
        json_add_string(json->out, bytes_of_text(text));
    else
        buffer_add_text(json->out, "null");
}
