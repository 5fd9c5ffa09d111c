#include "dissect/transport/tls_hello.h"

#include "dissect/base/cursor.h"

enum {
    EXTENSION_SERVER_NAME = 0,
    EXTENSION_PROTOCOLS = 16,
    EXTENSION_EARLY_DATA = 42,
    EXTENSION_SUPPORTED_VERSIONS = 43,
    EXTENSION_ENCRYPTED_HELLO = 0xfe0d,
    HANDSHAKE_ENCRYPTED_EXTENSIONS = 8,
    VERSION_13 = 0x0304,
};

static bool lists_http3(Cursor protocols)
{
    cursor_skip(&protocols, 2);
    while (protocols.left)
        if (bytes_start_with(cursor_bytes(&protocols, cursor_u8(&protocols)), LITERAL("h3")))
            return true;
    return false;
}

static void read_extensions(Cursor extensions, bool from_client, TlsHello *hello)
{
    while (extensions.left) {
        uint16_t type = cursor_u16be(&extensions);
        Cursor value = cursor_part(&extensions, cursor_u16be(&extensions));
        if (type == EXTENSION_SERVER_NAME && from_client) {
            cursor_skip(&value, 3); /* the list's length, and the kind of name */
            hello->server_name = cursor_bytes(&value, cursor_u16be(&value));
        } else if (type == EXTENSION_ENCRYPTED_HELLO) {
            hello->may_hide_another = true;
        } else if (type == EXTENSION_PROTOCOLS) {
            hello->lacks_http3 = !lists_http3(value);
        } else if (type == EXTENSION_SUPPORTED_VERSIONS && !from_client) {
            hello->is_13 = cursor_u16be(&value) == VERSION_13;
        }
    }
}

bool tls_hello_read(Bytes body, bool from_client, TlsHello *hello)
{
    Cursor cursor = cursor_of(body);
    *hello = (TlsHello){.server_name = NO_BYTES};
    cursor_skip(&cursor, 2);
    Bytes random = cursor_bytes(&cursor, TLS_RANDOM_BYTES);
    cursor_skip(&cursor, cursor_u8(&cursor)); /* session id */
    if (from_client) {
        cursor_skip(&cursor, cursor_u16be(&cursor)); /* suites */
        cursor_skip(&cursor, cursor_u8(&cursor));    /* compression methods */
    } else {
        hello->suite = cursor_u16be(&cursor);
        cursor_skip(&cursor, 1);
    }
    if (cursor.overrun)
        return false;
    memcpy(hello->random, random.data, TLS_RANDOM_BYTES);
    read_extensions(cursor_part(&cursor, cursor_u16be(&cursor)), from_client, hello);
    return true;
}

bool tls_accepts_early_data(Bytes message)
{
    Cursor cursor = cursor_of(message);
    if (cursor_u32be(&cursor) >> 24 != HANDSHAKE_ENCRYPTED_EXTENSIONS)
        return false;
    for (Cursor list = cursor_part(&cursor, cursor_u16be(&cursor)); list.left;) {
        if (cursor_u16be(&list) == EXTENSION_EARLY_DATA)
            return true;
        cursor_skip(&list, cursor_u16be(&list));
    }
    return false;
}
