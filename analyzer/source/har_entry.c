#include "analyzer/source/har_entry.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "analyzer/files.h"
#include "dissect/body.h"
#include "dissect/limits.h"
#include "dissect/net/websocket_frame.h"

enum {
    SPILL_BYTES = MIB,
};

typedef struct {
    Nanos time;
    uint64_t size;
    uint64_t from_client, text, unreadable; /* as wide as the rest, so that there is no padding */
} Header;

struct HarEntry {
    Dissector *dissector;
    Session *session;
    bool has_messages;
    Nanos first_time;
    Buffer waiting; /* headers and bytes, after those in `spill` */
    int spill;
};

HarEntry *har_entry_new(Dissector *dissector)
{
    HarEntry *entry = NEW(HarEntry);
    *entry = (HarEntry){
        .dissector = dissector, .spill = -1, .first_time = dissector_now(dissector).time};
    return entry;
}

static Bytes url_of(const JsonNode *kept)
{
    return json_string(json_member(json_member(kept, "request"), "url"));
}

/* Returns whether --path lets it through. */
static bool open_session(HarEntry *entry, Bytes url)
{
    Session *session = entry->session =
        session_open(entry->dissector, ORIGIN_HAR, (Stamp){0, entry->first_time});
    session->from_start = true;
    session->connection->protocol = &protocol_http;
    bool selected = url.size ? session_set_path(session, url) : session->selected;
    if (text_url_host(url).size)
        session->connection->server = memory_copy(text_url_host(url));
    if (entry->has_messages)
        session_upgrade(session, NULL, entry->first_time);
    return selected;
}

static size_t deliver_records(void *context, Bytes bytes)
{
    Session *session = ((HarEntry *)context)->session;
    Bytes rest = bytes;
    for (Header header; rest.size >= sizeof header;
         rest = bytes_skip(rest, sizeof header + (size_t)header.size)) {
        memcpy(&header, rest.data, sizeof header);
        if (header.size > rest.size - sizeof header)
            break;
        Packet packet = {.bytes = bytes_of(rest.data + sizeof header, (size_t)header.size),
                         .stamp = {0, header.time},
                         .from = header.from_client ? FROM_CLIENT : FROM_SERVER,
                         .text = header.text};
        if (header.unreadable) {
            session_report(session, FINDING_CAPTURE_GAP, place_at(packet.stamp),
                           "a packet in the HAR file is not read: it needs a type of send or "
                           "receive, an opcode of 1 or 2, and its data, in base64 for 2");
            session_lose(session, (Loss){packet.from, SIZE_UNKNOWN, false});
        } else {
            session_packet(session, &packet);
        }
    }
    return bytes.size - rest.size;
}

/* Tools that rewrite JSON may turn a number into a string. Anything else gives -1. */
static double number_of(const JsonNode *node)
{
    bool has_digits = (json_is(node, JSON_NUMBER) || json_is(node, JSON_STRING)) &&
                      node->text.size && isdigit(node->text.data[0]);
    return has_digits ? json_text_to_real(node->text) : -1;
}

static Nanos time_of(const JsonNode *message, Nanos otherwise)
{
    double seconds = number_of(json_member(message, "time"));
    if (seconds >= UINT32_MAX) /* past the year 2106, so milliseconds */
        seconds /= 1000;
    return seconds >= 0 && seconds < UINT32_MAX ? llround(seconds * 1e6) * 1000 : otherwise;
}

static void add_record(HarEntry *entry, Header header, const JsonNode *data)
{
    Buffer *out = &entry->waiting;
    size_t start = out->size;
    buffer_fill(out, 0, sizeof header);
    if (header.text)
        buffer_add(out, json_string(data));
    header.unreadable = header.unreadable || !json_is(data, JSON_STRING) ||
                        (!header.text && !text_decode_base64(out, json_string(data))) ||
                        out->size - start > LIMIT_PAYLOAD_BYTES;
    header.size = out->size - start - sizeof header;
    memcpy(out->data + start, &header, sizeof header);
}

static bool spill(HarEntry *entry, Error *error)
{
    if (entry->spill < 0 && (entry->spill = scratch_file_open(error)) < 0)
        return false;
    bool written = write_fully(entry->spill, buffer_bytes(&entry->waiting));
    entry->waiting.size = 0;
    return written || fail(error, "cannot write to %s: %s", scratch_folder(), strerror(errno));
}

bool har_entry_add_message(HarEntry *entry, const JsonNode *kept, const JsonNode *message,
                           Error *error)
{
    Bytes type = text_trim(json_string(json_member(message, "type")));
    double opcode = number_of(json_member(message, "opcode"));
    if (text_equal_fold(type, "error") || (opcode >= OPCODE_CLOSE && opcode <= OPCODE_PONG))
        return true;
    bool sent = text_equal_fold(type, "send");
    bool understood = (sent || text_equal_fold(type, "receive")) &&
                      (opcode == OPCODE_TEXT || opcode == OPCODE_BINARY);
    Nanos time = time_of(message, entry->first_time);
    if (!entry->has_messages) {
        entry->has_messages = true;
        entry->first_time = time;
        if (url_of(kept).size)
            open_session(entry, url_of(kept));
    }
    add_record(entry,
               (Header){.time = time,
                        .from_client = sent,
                        .text = opcode == OPCODE_TEXT,
                        .unreadable = !understood},
               json_member(message, "data"));
    if (!entry->session)
        return entry->waiting.size < SPILL_BYTES || spill(entry, error);
    deliver_records(entry, buffer_bytes(&entry->waiting));
    entry->waiting.size = 0;
    return true;
}

static bool deliver_spilled(HarEntry *entry, Error *error)
{
    Buffer block = {0}, carry = {0};
    ssize_t count;
    for (off_t at = 0;
         (count = pread(entry->spill, buffer_room(&block, SPILL_BYTES), SPILL_BYTES, at)) > 0;
         at += count)
        buffer_feed_records(&carry, bytes_of(block.data, (size_t)count), deliver_records, entry);
    bool read = count == 0 ||
                fail(error, "cannot read back from %s: %s", scratch_folder(), strerror(errno));
    buffer_free(&block);
    buffer_free(&carry);
    close(entry->spill);
    return read;
}

/* The browser has already undone the Content-Encoding. */
static void read_body(Session *session, const JsonNode *content, Stamp stamp)
{
    Bytes text = json_string(json_member(content, "text"));
    Buffer decoded = {0};
    bool whole = true;
    if (bytes_is(json_string(json_member(content, "encoding")), "base64")) {
        whole = text_decode_base64(&decoded, text);
        text = buffer_bytes(&decoded);
    }
    if (text.size) {
        Body *body = body_begin(session, FROM_SERVER, NO_BYTES);
        body_feed(body, text);
        body_end(body, stamp, whole);
    }
    buffer_free(&decoded);
}

bool har_entry_end(HarEntry *entry, const JsonNode *kept, bool whole, Error *error)
{
    bool selected = entry->session || open_session(entry, url_of(kept));
    Session *session = entry->session;
    bool read = entry->spill < 0 || deliver_spilled(entry, error);
    deliver_records(entry, buffer_bytes(&entry->waiting));
    const JsonNode *response = json_member(kept, "response");
    int64_t status = 0;
    json_integer(json_member(response, "status"), &status);
    session->connection->http_responses = status > 0;
    if (status == 101 && !entry->has_messages)
        session->connection->protocol = &protocol_websocket;
    else if (selected && !entry->has_messages && status != 206)
        read_body(session, json_member(response, "content"), (Stamp){0, entry->first_time});
    session->closed = whole;
    session_close(session);
    buffer_free(&entry->waiting);
    free(entry);
    return read;
}
