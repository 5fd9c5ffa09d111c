#include "dissect/base/secrets.h"

#include <ctype.h>

#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/base/url.h"

enum {
    SHORTEST_TOKEN = 6,
    LONG_TOKEN = 16,
};

static bool has(Bytes text, int (*is_of_class)(int))
{
    for (size_t i = 0; i < text.size; i++)
        if (is_of_class(text.data[i]))
            return true;
    return false;
}

static bool looks_like_token(Bytes value)
{
    return value.size >= LONG_TOKEN && has(value, isalpha) &&
           (has(value, isdigit) || (has(value, isupper) && has(value, islower)));
}

static bool names_a_secret(Bytes name)
{
    static const char *const words[] = {"token", "secret", "key", "session", "auth",
                                        "pass",  "ticket", "sid", "sig",     "jwt"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_contains_fold(name, words[i]))
            return true;
    return false;
}

/* Digits alone may stand as a number in JSON, which a mask would break. */
static void add_token(Secrets *secrets, Bytes token)
{
    if (token.size >= SHORTEST_TOKEN && has(token, isalpha) &&
        secrets->tokens.sorted.count < LIMIT_TOKENS)
        needles_add(&secrets->tokens, token);
}

static void add_as_sent_and_decoded(Secrets *secrets, Bytes value)
{
    Buffer decoded = {};
    url_add_decoded(&decoded, value);
    add_token(secrets, value);
    add_token(secrets, buffer_bytes(&decoded));
    buffer_free(&decoded);
}

static void add_parameter(void *secrets, Bytes name, Bytes value)
{
    if (!url_parameter_is_public(name) && (looks_like_token(value) || names_a_secret(name)))
        add_as_sent_and_decoded(secrets, value);
}

void secrets_add_url(Secrets *secrets, Bytes url)
{
    Url parts = url_parse(url);
    url_visit_parameters(parts.target, add_parameter, secrets);
    Bytes password = parts.credentials, user = bytes_split(&password, ':');
    add_as_sent_and_decoded(secrets, password.size ? password : user);
}

void secrets_add_credential(Secrets *secrets, Bytes value)
{
    value = text_trim(value);
    const uint8_t *space = value.size ? memrchr(value.data, ' ', value.size) : nullptr;
    add_token(secrets, space ? bytes_skip(value, (size_t)(space - value.data) + 1) : value);
}

/* RFC 6265 lets a cookie's value stand in quotes, which servers take off. */
static Bytes unquoted(Bytes value)
{
    bool is_quoted = value.size >= 2 && value.data[0] == '"' && value.data[value.size - 1] == '"';
    return is_quoted ? bytes_of(value.data + 1, value.size - 2) : value;
}

void secrets_add_header(Secrets *secrets, Bytes name, Bytes value)
{
    if (text_equal_fold(name, "cookie")) {
        while (value.size) {
            Bytes cookie = bytes_split(&value, ';'), cookie_name = bytes_split(&cookie, '=');
            add_parameter(secrets, text_trim(cookie_name), unquoted(text_trim(cookie)));
        }
    } else if (text_equal_fold(name, "sec-websocket-protocol")) {
        while (value.size) /* the only header that a page can put a token in */
            add_parameter(secrets, NO_BYTES, text_trim(bytes_split(&value, ',')));
    } else if (names_a_secret(name) && !text_equal_fold(name, "sec-websocket-key") &&
               !text_equal_fold(name, ":authority")) {
        secrets_add_credential(secrets, value);
    }
}

void secrets_free(Secrets *secrets)
{
    needles_free(&secrets->tokens);
}

static Bytes first_token(const Secrets *secrets, Bytes bytes, bool is_text)
{
    return needles_find(&secrets->tokens, bytes, is_text ? SHORTEST_TOKEN : LONG_TOKEN);
}

bool secrets_occur(const Secrets *secrets, Bytes bytes, bool is_text)
{
    return first_token(secrets, bytes, is_text).size;
}

/* Masks the tokens that begin before `end`. Returns `end`, or that of the last token if later. */
static size_t mask_before(const Secrets *secrets, uint8_t *data, size_t size, size_t end,
                          bool is_text)
{
    size_t done = 0;
    while (done < end) {
        Bytes token = first_token(secrets, bytes_of(data + done, size - done), is_text);
        size_t start = token.size ? (size_t)(token.data - data) : size;
        if (start >= end)
            return end;
        memset(data + start, '*', token.size);
        done = start + token.size;
    }
    return done;
}

void secrets_mask(const Secrets *secrets, uint8_t *data, size_t size, bool is_text)
{
    mask_before(secrets, data, size, size, is_text);
}

size_t secrets_mask_so_far(const Secrets *secrets, uint8_t *data, size_t size, bool is_text)
{
    return mask_before(secrets, data, size, size - LESSER(size, secrets->tokens.longest), is_text);
}
