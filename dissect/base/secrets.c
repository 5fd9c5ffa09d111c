#include "dissect/base/secrets.h"

#include <ctype.h>

#include "dissect/base/text.h"
#include "dissect/base/url.h"

enum {
    SHORTEST_TOKEN = 6,
    LONG_TOKEN = 16,
    MOST_TOKENS = 32,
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
    if (token.size < SHORTEST_TOKEN || !has(token, isalpha) || secrets->tokens.count == MOST_TOKENS)
        return;
    FOR_EACH (known, secrets->tokens)
        if (bytes_equal(*known, token))
            return;
    PUSH(secrets->tokens, bytes_of(memory_copy(token), token.size));
    secrets->longest = GREATER(secrets->longest, token.size);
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

void secrets_add_header(Secrets *secrets, Bytes name, Bytes value)
{
    if (text_equal_fold(name, "cookie")) {
        while (value.size) {
            Bytes cookie = bytes_split(&value, ';'), cookie_name = bytes_split(&cookie, '=');
            add_parameter(secrets, text_trim(cookie_name), text_trim(cookie));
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
    FOR_EACH (token, secrets->tokens)
        free((void *)token->data);
    free(secrets->tokens.items);
    *secrets = (Secrets){};
}

static uint8_t *find(Bytes token, Bytes bytes, bool is_text)
{
    if (bytes.size < token.size || (!is_text && token.size < LONG_TOKEN))
        return nullptr;
    return memmem(bytes.data, bytes.size, token.data, token.size);
}

bool secrets_occur(const Secrets *secrets, Bytes bytes, bool is_text)
{
    FOR_EACH (token, secrets->tokens)
        if (find(*token, bytes, is_text))
            return true;
    return false;
}

void secrets_mask(const Secrets *secrets, uint8_t *data, size_t size, bool is_text)
{
    FOR_EACH (token, secrets->tokens) {
        Bytes rest = bytes_of(data, size);
        for (uint8_t *found; (found = find(*token, rest, is_text));) {
            memset(found, '*', token->size);
            rest = bytes_skip(rest, (size_t)(found - rest.data) + token->size);
        }
    }
}
