#include "dissect/base/url.h"

#include "dissect/base/text.h"

/* Returns what stands before the first of `stops`, and leaves `rest` at that byte. */
static Bytes take_until(Bytes *rest, const char *stops)
{
    size_t size = 0;
    while (size < rest->size && !(rest->data[size] && strchr(stops, rest->data[size])))
        size++;
    Bytes part = bytes_head(*rest, size);
    *rest = bytes_skip(*rest, size);
    return part;
}

static void read_authority(Url *url, Bytes authority)
{
    const uint8_t *at = authority.size ? memrchr(authority.data, '@', authority.size) : nullptr;
    if (at) {
        url->credentials = bytes_head(authority, (size_t)(at - authority.data));
        authority = bytes_skip(authority, url->credentials.size + 1);
    }
    url->authority = url->port = authority;
    if (bytes_start_with(authority, LITERAL("["))) {
        url->host = bytes_skip(bytes_split(&url->port, ']'), 1);
        url->port = bytes_skip(url->port, 1);
    } else {
        url->host = bytes_split(&url->port, ':');
    }
    if (url->port.size == 0)
        url->port = url->secure ? LITERAL("443") : LITERAL("80");
}

Url url_parse(Bytes text)
{
    text = bytes_split(&text, '#');
    Url url = {NO_BYTES, NO_BYTES, NO_BYTES, NO_BYTES, NO_BYTES, text};
    Bytes scheme = take_until(&text, ":/?");
    if (scheme.size == 0 || !bytes_start_with(text, LITERAL("://")))
        return url;
    url.scheme = scheme;
    url.secure = text_equal_fold(scheme, "wss") || text_equal_fold(scheme, "https");
    url.target = bytes_skip(text, 3);
    read_authority(&url, take_until(&url.target, "/?"));
    return url;
}

/* A run of the path, or a parameter with the byte before it. */
typedef struct {
    Bytes path;
    uint8_t joint; /* 0 for a run of the path */
    Bytes name, value;
} Part;

typedef struct {
    Bytes rest;
    bool in_query;
} Parts;

static bool next_part(Parts *parts, Part *part)
{
    if (parts->rest.size == 0)
        return false;
    uint8_t first = parts->rest.data[0];
    if (!parts->in_query && first != ';' && first != '?') {
        *part = (Part){.path = take_until(&parts->rest, ";?")};
        return true;
    }
    parts->in_query |= first == '?';
    parts->rest = bytes_skip(parts->rest, 1);
    /* A token in a path may hold a slash, but it cannot be told from the path's own. */
    Bytes whole = take_until(&parts->rest, parts->in_query ? "&;" : ";?/"), value = whole;
    Bytes name = bytes_split(&value, '=');
    /* A bare word may itself be the token, and base64 ends with '='. */
    bool is_bare = (value.size == 0 || value.data[0] == '=') && !url_parameter_is_public(name);
    *part = (Part){NO_BYTES, first, is_bare ? NO_BYTES : name, is_bare ? whole : value};
    return true;
}

bool url_parameter_is_public(Bytes name)
{
    return bytes_is(name, "name") || bytes_is(name, "slot");
}

void url_visit_parameters(Bytes target, ParameterVisitor *visit, void *context)
{
    Part part;
    for (Parts parts = {target}; next_part(&parts, &part);)
        if (part.joint)
            visit(context, part.name, part.value);
}

static void add_hidden(Buffer *out, const Part *part)
{
    buffer_add_byte(out, part->joint);
    buffer_add(out, part->name);
    if (part->name.size)
        buffer_add_byte(out, '=');
    if (url_parameter_is_public(part->name))
        buffer_add(out, part->value);
    else if (part->value.size)
        buffer_add_text(out, "***");
}

static void add_root_if_bare(Buffer *out, Bytes target)
{
    if (target.size == 0 || target.data[0] == '?')
        buffer_add_byte(out, '/');
}

void url_add_target(Buffer *out, Bytes target, bool show_secrets)
{
    add_root_if_bare(out, target);
    if (show_secrets) {
        buffer_add(out, target);
        return;
    }
    Part part;
    for (Parts parts = {target}; next_part(&parts, &part);) {
        if (part.joint)
            add_hidden(out, &part);
        else
            buffer_add(out, part.path);
    }
}

void url_add_bare_path(Buffer *out, Bytes target)
{
    add_root_if_bare(out, target);
    Part part;
    for (Parts parts = {target}; next_part(&parts, &part);)
        buffer_add(out, part.path);
}

void url_add_decoded(Buffer *out, Bytes text)
{
    while (text.size) {
        bool is_escape = text.size >= 3 && text.data[0] == '%' &&
                         text_decode_hex(out, bytes_of(text.data + 1, 2));
        if (!is_escape)
            buffer_add_byte(out, text.data[0]);
        text = bytes_skip(text, is_escape ? 3 : 1);
    }
}

void url_add_encoded(Buffer *out, Bytes target, bool ascii_only)
{
    for (size_t i = 0; i < target.size; i++) {
        uint8_t byte = target.data[i];
        if (byte <= ' ' || byte == 0x7f || (ascii_only && byte > 0x7f))
            buffer_printf(out, "%%%02X", byte);
        else
            buffer_add_byte(out, byte);
    }
}
