/* A ws:// or wss:// URL, joined as a viewer. What passes is turned into frames, so it is read and
 * recorded exactly as a capture is. */
#include <strings.h>

#include "analyzer/encode/traffic.h"
#include "analyzer/input/source.h"
#include "analyzer/input/upgrade.h"
#include "analyzer/words/units.h"
#include "dissect/capture/frames.h"
#include "dissect/protocols/sprite/parse.h"
#include "dissect/transport/websocket_frame.h"

enum {
    SEGMENT_BYTES = 60000,
};

/* How long the server has to answer our close frame. */
static constexpr Nanos FAREWELL = 50 * MILLISECOND;

typedef struct {
    Source source;
    Dissector *dissector;
    Upgraded peer;
    bool is_bot, has_begun, server_closed, has_left;
    uint64_t payload_left; /* of the server's present frame */
    bool in_text, frame_is_text;
    TcpWriter writer;
    Buffer unsent, frame;
} UrlSource;

static void emit(void *context, const Segment *segment)
{
    UrlSource *url = context;
    url->frame.size = 0;
    encode_segment(&url->frame, segment);
    dissector_earn(url->dissector, segment->payload.size);
    capture_frame(url->dissector,
                  &(Frame){{dissector_now(url->dissector).frame + 1, segment->stamp.time},
                           LINK_RAW,
                           buffer_bytes(&url->frame),
                           (uint32_t)url->frame.size});
}

static void send_queued(UrlSource *url)
{
    Bytes queued = buffer_bytes(&url->unsent);
    if (queued.size && client_socket_send(url->peer.client, queued, clock_steady() + SECOND))
        tcp_writer_send(&url->writer, FROM_CLIENT, queued, clock_wall());
    url->unsent.size = 0;
}

/* Answers a control frame. Returns the size of the header, or 0 while more must come. */
static size_t begin_frame(UrlSource *url, Bytes bytes)
{
    FrameHeader frame;
    if (!frame_header_read(bytes, &frame))
        return 0;
    bool is_control = frame_is_control(&frame) && frame.length <= FRAME_LONGEST_CONTROL;
    Bytes rest = bytes_skip(bytes, frame.header_size);
    if (is_control && rest.size < frame.length)
        return 0;
    if (is_control && frame.opcode == OPCODE_PING)
        add_client_frame(&url->unsent, OPCODE_PONG, bytes_head(rest, (size_t)frame.length));
    url->server_closed |= frame.opcode == OPCODE_CLOSE;
    if (frame.opcode == OPCODE_TEXT || frame.opcode == OPCODE_BINARY)
        url->in_text = frame.opcode == OPCODE_TEXT;
    url->frame_is_text = is_control || url->in_text;
    url->payload_left = frame.length;
    return frame.header_size;
}

/* Masks the secrets in what was received, and returns how much of it is settled. The end of an
 * unfinished frame is not, as it may be the start of one. */
static size_t follow_frames(UrlSource *url)
{
    Buffer *received = &url->peer.received;
    size_t done = 0;
    while (done < received->size) {
        if (url->payload_left == 0) {
            size_t header_size = begin_frame(url, bytes_skip(buffer_bytes(received), done));
            if (header_size == 0)
                break;
            done += header_size;
        }
        size_t size = (size_t)LESSER(url->payload_left, received->size - done);
        uint8_t *payload = received->data + done;
        if (size < url->payload_left)
            size = secrets_mask_so_far(&url->peer.secrets, payload, size, url->frame_is_text);
        else
            secrets_mask(&url->peer.secrets, payload, size, url->frame_is_text);
        done += size;
        url->payload_left -= size;
        if (url->payload_left)
            break;
    }
    return done;
}

static void pass_on(UrlSource *url, size_t size)
{
    Buffer *received = &url->peer.received;
    tcp_writer_send(&url->writer, FROM_SERVER, bytes_head(buffer_bytes(received), size),
                    clock_wall());
    buffer_drop_front(received, size);
}

static void begin(UrlSource *url)
{
    const Upgraded *peer = &url->peer;
    url->has_begun = true;
    tcp_writer_connect(&url->writer, peer->request_time);
    tcp_writer_send(&url->writer, FROM_CLIENT, buffer_bytes(&peer->request), peer->request_time);
    tcp_writer_send(&url->writer, FROM_SERVER, buffer_bytes(&peer->response), clock_wall());
    if (url->is_bot)
        add_client_frame(&url->unsent, OPCODE_BINARY, SPRITES_OFF_PACKET);
    send_queued(url);
}

/* The close frame is not recorded, as it would vouch for an init that may not be whole. Reading on
 * for a moment keeps the kernel from resetting the connection over it. */
static void leave(UrlSource *url)
{
    if (url->has_left)
        return;
    url->has_left = true;
    url->unsent.size = 0;
    add_client_frame(&url->unsent, OPCODE_CLOSE, NORMAL_CLOSE_PAYLOAD);
    Nanos deadline = clock_steady() + FAREWELL;
    ClientSocket *client = url->peer.client;
    if (!client_socket_send(client, buffer_bytes(&url->unsent), deadline))
        return;
    while (client_socket_receive(client, &url->frame, SEGMENT_BYTES) != RECEIVED_END &&
           client_socket_await(client, deadline))
        url->frame.size = 0;
}

static RunStatus step(void *state, Error *)
{
    UrlSource *url = state;
    Reception status = RECEIVED_SOME;
    if (!url->has_begun)
        begin(url);
    else if (!url->source.stopping)
        status = client_socket_receive(url->peer.client, &url->peer.received, SEGMENT_BYTES);
    pass_on(url, follow_frames(url));
    send_queued(url);
    if (status != RECEIVED_END && !url->server_closed && !url->source.stopping) {
        capture_tick(url->dissector, clock_wall());
        return status == RECEIVED_SOME ? RUN_BUSY : RUN_IDLE;
    }
    pass_on(url, url->peer.received.size);
    if (status == RECEIVED_END)
        tcp_writer_close(&url->writer, FROM_SERVER, clock_wall());
    else
        tcp_writer_acknowledge(&url->writer, FROM_CLIENT, clock_wall());
    leave(url);
    return RUN_DONE;
}

static void free_url(void *state)
{
    UrlSource *url = state;
    leave(url);
    upgraded_free(&url->peer);
    buffer_free(&url->unsent);
    buffer_free(&url->frame);
    free(url);
}

Source *url_open(const InputOptions *options, Dissector *dissector, Error *error)
{
    Upgraded peer;
    if (!upgrade_url(options, &peer, error)) {
        upgraded_free(&peer);
        return nullptr;
    }
    UrlSource *url = NEW(UrlSource);
    *url = (UrlSource){.source = {.state = url,
                                  .step = step,
                                  .free = free_url,
                                  .fd = client_socket_fd(peer.client),
                                  .progress = -1,
                                  .live = true},
                       .dissector = dissector,
                       .peer = peer,
                       .is_bot = options->dissect.audience == AUDIENCE_BOTS,
                       .writer = {{client_socket_address(peer.client, FROM_SERVER),
                                   client_socket_address(peer.client, FROM_CLIENT)},
                                  SEGMENT_BYTES,
                                  emit,
                                  url}};
    return &url->source;
}
