#include "analyzer/serve/guest.h"

#include <poll.h>

#include "analyzer/encode/traffic.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"
#include "dissect/base/url.h"
#include "dissect/transport/websocket_frame.h"

static constexpr Nanos REQUEST_TIME = 5 * SECOND;

enum {
    MOST_INPUT_BYTES = MIB,
    READ_BYTES = 16 * KIB,
};

/* After a read or write that did nothing. False if there is no use in trying again. */
static bool await_socket(Guest *guest, Nanos deadline)
{
    Nanos left = deadline - clock_steady();
    guest->is_gone |= !BIO_should_retry(guest->stream);
    if (guest->is_gone || left <= 0)
        return false;
    struct pollfd watch = {guest->socket, BIO_should_write(guest->stream) ? POLLOUT : POLLIN};
    poll(&watch, 1, (int)LESSER(left / MILLISECOND + 1, 50));
    return true;
}

static bool send_all(Guest *guest, Bytes bytes)
{
    while (bytes.size && !guest->is_gone) {
        size_t count = 0;
        if (BIO_write_ex(guest->stream, bytes.data, bytes.size, &count))
            bytes = bytes_skip(bytes, count);
        else if (!await_socket(guest, guest->rules->end + guest->rules->farewell))
            guest->is_gone = true;
    }
    return !bytes.size;
}

/* `grace` is how long it may wait past the server's end. */
static bool receive_some(Guest *guest, Nanos deadline, Nanos grace)
{
    size_t count = 0;
    guest->is_gone |= guest->input.size > MOST_INPUT_BYTES;
    while (!BIO_read_ex(guest->stream, buffer_room(&guest->input, READ_BYTES), READ_BYTES, &count))
        if (!await_socket(guest, LESSER(deadline, guest->rules->end + grace)))
            return false;
    guest->input.size += count;
    return !guest->is_gone;
}

bool guest_send(Guest *guest, uint8_t opcode, Bytes payload)
{
    guest->frame.size = 0;
    encode_websocket_frame(&guest->frame, opcode, payload, nullptr);
    if (!send_all(guest, buffer_bytes(&guest->frame)))
        return false;
    if (opcode < OPCODE_CLOSE)
        guest->sent = (Tally){guest->sent.count + 1, guest->sent.bytes + payload.size};
    return true;
}

static void take_frame(Guest *guest, const FrameHeader *frame, Bytes payload)
{
    guest->pongs += frame->opcode == OPCODE_PONG;
    guest->said_close |= frame->opcode == OPCODE_CLOSE;
    if (frame->opcode == OPCODE_PING)
        guest_send(guest, OPCODE_PONG, bytes_head(payload, FRAME_LONGEST_CONTROL));
    if (frame_is_control(frame))
        return;
    guest->received.count += frame->final;
    guest->received.bytes += payload.size;
    if (frame->opcode == OPCODE_BINARY && guest->on_binary)
        guest->on_binary(guest->context, payload);
}

static void take_frames(Guest *guest)
{
    size_t done = 0;
    for (FrameHeader frame;
         frame_header_read(bytes_skip(buffer_bytes(&guest->input), done), &frame) &&
         frame.length <= guest->input.size - done - frame.header_size;) {
        uint8_t *payload = guest->input.data + done + frame.header_size;
        frame_apply_mask(payload, frame.length, frame.mask, 0);
        take_frame(guest, &frame, bytes_of(payload, frame.length));
        done += frame.header_size + frame.length;
    }
    buffer_drop_front(&guest->input, done);
}

static void listen_until(Guest *guest, Nanos deadline, Nanos grace)
{
    take_frames(guest);
    while (!guest->said_close && receive_some(guest, deadline, grace)) {
        take_frames(guest);
        if (clock_steady() >= LESSER(deadline, guest->rules->end + grace))
            return;
    }
}

void guest_listen(Guest *guest, Nanos deadline)
{
    listen_until(guest, deadline, 0);
}

/* "null" is not: a page from a file sends it, but so does any site's sandboxed frame. */
static bool is_local_origin(Bytes origin)
{
    Bytes host = url_parse(origin).host;
    return bytes_is(origin, "file://") || bytes_is(host, "localhost") ||
           bytes_is(host, "127.0.0.1") || bytes_is(host, "::1");
}

/* Any page that is open in a browser can reach a port on the loopback. Only pages send an origin.
 */
static bool admits_origin(const GuestRules *rules, Bytes origin)
{
    if (origin.size == 0 || is_local_origin(origin))
        return true;
    if (!rules->origin)
        return false;
    Bytes site = url_parse(bytes_of_text(rules->origin)).authority;
    return strcmp(rules->origin, "*") == 0 || bytes_is(origin, rules->origin) ||
           (site.size && bytes_equal(url_parse(origin).authority, site));
}

/* Returns whether it is an upgrade that is accepted. */
static bool answer(Guest *guest, Bytes *request)
{
    Bytes start = bytes_split(request, '\n'), key = NO_BYTES, origin = NO_BYTES;
    (void)bytes_split(&start, ' ');
    buffer_add(&guest->target, bytes_split(&start, ' '));
    Phrase protocol = {""};
    for (Bytes line; (line = text_trim(bytes_split(request, '\n'))).size;) {
        Bytes name = bytes_split(&line, ':');
        if (text_equal_fold(name, "sec-websocket-key"))
            key = text_trim(line);
        else if (text_equal_fold(name, "origin"))
            origin = text_trim(line);
        else if (text_equal_fold(name, "sec-websocket-protocol")) {
            /* A browser insists on one of them. */
            Bytes first = bytes_head(text_trim(bytes_split(&line, ',')), 100);
            protocol = phrase("Sec-WebSocket-Protocol: %.*s\r\n", PRINT_BYTES(first));
        }
    }
    bool is_admitted = admits_origin(guest->rules, origin);
    if (!is_admitted && guest->rules->on_refusal)
        guest->rules->on_refusal(origin);
    if (key.size && is_admitted)
        encode_upgrade_response(&guest->frame, key, protocol.text);
    else
        buffer_printf(&guest->frame, "HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n",
                      is_admitted ? "426 Upgrade Required\r\nUpgrade: websocket"
                                  : "403 Forbidden without --origin");
    return key.size && is_admitted;
}

bool guest_welcome(Guest *guest, int socket, const GuestRules *rules)
{
    *guest = (Guest){rules, socket, memory_checked(BIO_new_socket(socket, BIO_CLOSE))};
    if (rules->tls)
        guest->stream = BIO_push(memory_checked(BIO_new_ssl(rules->tls, 0)), guest->stream);
    Nanos deadline = clock_steady() + REQUEST_TIME;
    while (!bytes_contain(buffer_bytes(&guest->input), "\r\n\r\n"))
        if (guest->input.size > LIMIT_HEADER_BYTES || !receive_some(guest, deadline, 0))
            return false;
    Bytes rest = buffer_bytes(&guest->input);
    bool accepted = answer(guest, &rest);
    buffer_drop_front(&guest->input, guest->input.size - rest.size);
    return send_all(guest, buffer_bytes(&guest->frame)) && accepted;
}

bool guest_is_playing(const Guest *guest)
{
    return !guest->is_gone && !guest->said_close && clock_steady() < guest->rules->end;
}

void guest_close(Guest *guest)
{
    guest_send(guest, OPCODE_CLOSE, NORMAL_CLOSE_PAYLOAD);
    listen_until(guest, clock_steady() + guest->rules->farewell, guest->rules->farewell);
}

void guest_free(Guest *guest)
{
    BIO_free_all(guest->stream);
    buffer_free(&guest->target);
    buffer_free(&guest->input);
    buffer_free(&guest->frame);
}
