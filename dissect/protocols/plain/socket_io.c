#include "dissect/protocols/plain/socket_io.h"

#include "dissect/base/text.h"

enum {
    /* The first digit. */
    ENGINE_OPEN = '0',
    ENGINE_MESSAGE = '4',
    ENGINE_LAST = '6',
    /* The second, of a message. */
    SOCKET_CONNECT = '0',
    SOCKET_EVENT = '2',
    SOCKET_BINARY_EVENT = '5',
    SOCKET_BINARY_ACK = '6',
};

static Bytes take_digits(Bytes *rest)
{
    size_t count = 0;
    while (count < rest->size && rest->data[count] >= '0' && rest->data[count] <= '9')
        count++;
    Bytes digits = bytes_head(*rest, count);
    *rest = bytes_skip(*rest, count);
    return digits;
}

bool socket_io_read(Bytes text, SocketIoPacket *packet)
{
    *packet = (SocketIoPacket){.json = NO_BYTES};
    if (text.size == 0 || text.data[0] < ENGINE_OPEN || text.data[0] > ENGINE_LAST)
        return false;
    if (text.data[0] != ENGINE_MESSAGE) {
        packet->json = text.data[0] == ENGINE_OPEN ? bytes_skip(text, 1) : NO_BYTES;
        return true;
    }
    uint8_t type = text.size > 1 ? text.data[1] : 0;
    Bytes rest = bytes_skip(text, 2);
    int64_t attachments = 0;
    if (type == SOCKET_BINARY_EVENT || type == SOCKET_BINARY_ACK) {
        if (!text_to_integer(take_digits(&rest), &attachments) ||
            !bytes_start_with(rest, LITERAL("-")))
            return false;
        rest = bytes_skip(rest, 1);
    }
    if (bytes_start_with(rest, LITERAL("/")))
        (void)bytes_split(&rest, ',');
    (void)take_digits(&rest); /* the id of an acknowledgement */
    *packet = (SocketIoPacket){type == SOCKET_EVENT || type == SOCKET_BINARY_EVENT,
                               (uint32_t)LESSER(attachments, UINT32_MAX), rest};
    return type >= SOCKET_CONNECT && type <= SOCKET_BINARY_ACK;
}

static bool has_id(Bytes text, SocketIoPacket *packet)
{
    return (bytes_start_with(text, LITERAL("0{")) || bytes_start_with(text, LITERAL("40"))) &&
           socket_io_read(text, packet) && bytes_contain(packet->json, "\"sid\"");
}

bool socket_io_is_probe(Bytes text)
{
    return bytes_is(text, "2probe");
}

bool socket_io_is_evident(Bytes text)
{
    SocketIoPacket packet;
    return socket_io_is_probe(text) || has_id(text, &packet) ||
           (socket_io_read(text, &packet) && packet.is_event &&
            bytes_start_with(packet.json, LITERAL("[\"")));
}

bool socket_io_hide_id(Bytes text, Buffer *masked)
{
    SocketIoPacket packet;
    if (!has_id(text, &packet))
        return false;
    const uint8_t *key = memmem(packet.json.data, packet.json.size, "\"sid\"", strlen("\"sid\""));
    Bytes rest = bytes_skip(text, (size_t)(key - text.data) + strlen("\"sid\""));
    (void)bytes_split(&rest, '"');
    Bytes id = bytes_split(&rest, '"');
    buffer_add(masked, text);
    memset(masked->data + (id.data - text.data), '*', id.size);
    return true;
}
