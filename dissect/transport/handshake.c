/* SHA1() would load OpenSSL's providers, which takes as long as reading a small capture. */
#define OPENSSL_API_COMPAT 10101

#include "dissect/transport/handshake.h"

#include <strings.h>

#include <openssl/evp.h>
#include <openssl/sha.h>

enum {
    LONGEST_LIST = 4096,
};

/* Whether a list with commas has this name, with or without parameters after it. */
static bool list_has(Bytes list, Bytes name)
{
    while (list.size) {
        Bytes item = bytes_split(&list, ','), item_name = text_trim(bytes_split(&item, ';'));
        if (item_name.size == name.size &&
            strncasecmp((const char *)item_name.data, (const char *)name.data, name.size) == 0)
            return true;
    }
    return false;
}

static void add_to_list(Buffer *list, Bytes value)
{
    if (list->size && list->size < LONGEST_LIST)
        buffer_add_byte(list, ',');
    buffer_add(list, bytes_head(value, LONGEST_LIST - list->size));
}

void handshake_add_header(Handshake *handshake, Bytes name, Bytes value)
{
    if (text_equal_fold(name, "upgrade"))
        handshake->upgrades_to_websocket = text_equal_fold(value, "websocket");
    else if (text_equal_fold(name, "connection"))
        handshake->connection_upgrades |= list_has(value, LITERAL("upgrade"));
    else if (text_equal_fold(name, "sec-websocket-key"))
        add_to_list(&handshake->key, value);
    else if (text_equal_fold(name, "sec-websocket-accept"))
        add_to_list(&handshake->accept, value);
    else if (text_equal_fold(name, "sec-websocket-extensions"))
        add_to_list(&handshake->extensions, value);
    else if (text_equal_fold(name, "sec-websocket-protocol"))
        add_to_list(&handshake->protocols, value);
}

void handshake_free(Handshake *handshake)
{
    buffer_free(&handshake->key);
    buffer_free(&handshake->accept);
    buffer_free(&handshake->extensions);
    buffer_free(&handshake->protocols);
    *handshake = (Handshake){};
}

Phrase handshake_accept(Bytes key)
{
    Bytes salt = LITERAL("258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
    uint8_t digest[SHA_DIGEST_LENGTH];
    SHA_CTX sha;
    SHA1_Init(&sha);
    SHA1_Update(&sha, key.data, key.size);
    SHA1_Update(&sha, salt.data, salt.size);
    SHA1_Final(digest, &sha);
    Phrase accept;
    EVP_EncodeBlock((uint8_t *)accept.text, digest, sizeof digest);
    return accept;
}

/* The first name of `chosen` that was not offered, or no bytes. */
static Bytes first_not_offered(const Buffer *chosen, const Buffer *offered)
{
    for (Bytes list = buffer_bytes(chosen); list.size && offered->size < LONGEST_LIST;) {
        Bytes item = bytes_split(&list, ','), name = text_trim(bytes_split(&item, ';'));
        if (name.size && !list_has(buffer_bytes(offered), name))
            return name;
    }
    return NO_BYTES;
}

bool handshake_choices_are_sound(const Handshake *request, const Handshake *response, Phrase *why)
{
    Bytes extension = first_not_offered(&response->extensions, &request->extensions);
    if (extension.size)
        *why = phrase("it turns on the extension %.56s, which the client did not offer",
                      text_quote(extension).text);
    else if (first_not_offered(&response->protocols, &request->protocols).size)
        *why = phrase("it chooses a Sec-WebSocket-Protocol that the client did not offer");
    else
        return true;
    return false;
}

bool handshake_is_sound(const Handshake *request, const Handshake *response, Phrase *why)
{
    if (request->key.size == 0)
        return true;
    Phrase accept = handshake_accept(buffer_bytes(&request->key));

    if (!response->upgrades_to_websocket)
        *why = phrase("it lacks 'Upgrade: websocket'");
    else if (!response->connection_upgrades)
        *why = phrase("it lacks 'Connection: Upgrade'");
    else if (!bytes_is(buffer_bytes(&response->accept), accept.text))
        *why = phrase("expected the Sec-WebSocket-Accept %.28s, found %.56s", accept.text,
                      response->accept.size ? text_quote(buffer_bytes(&response->accept)).text
                                            : "none");
    else
        return handshake_choices_are_sound(request, response, why);
    return false;
}
