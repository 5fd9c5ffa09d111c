#include "analyzer/input/har_entry.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "analyzer/input/har_http.h"
#include "analyzer/os/files.h"
#include "dissect/base/hash.h"
#include "dissect/base/limits.h"
#include "dissect/base/url.h"
#include "dissect/session/detection.h"
#include "dissect/session/inlet.h"
#include "dissect/transport/websocket_channel.h"
#include "dissect/transport/websocket_frame.h"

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
    const HarFiles *files;
    Inlet *inlet;
    bool has_list, has_messages;
    Nanos first_time; /* 0 while it is unknown */
    Buffer waiting;   /* headers and bytes, after those in `spill` */
    int spill;
};

HarEntry *har_entry_new(Dissector *dissector, const HarFiles *files)
{
    HarEntry *entry = NEW(HarEntry);
    *entry = (HarEntry){.dissector = dissector, .files = files, .spill = -1};
    return entry;
}

void har_entry_open_list(HarEntry *entry)
{
    entry->has_list = true;
}

static Bytes url_of(const JsonNode *kept)
{
    return json_string(json_member(json_member(kept, "request"), "url"));
}

/* A HAR file has names where a capture has addresses. */
static Owner owner_of(const Url *url)
{
    return hash_bytes(url->host, hash_bytes(url->port, 0));
}

/* Returns whether --path lets it through. */
static bool open_session(HarEntry *entry, const JsonNode *kept, bool is_websocket)
{
    if (!entry->first_time)
        entry->first_time = har_start_time(kept);
    if (entry->first_time)
        dissector_advance(entry->dissector, (Stamp){0, entry->first_time});
    entry->first_time = dissector_now(entry->dissector).time;
    entry->inlet = inlet_open(entry->dissector, ORIGIN_HAR, (Stamp){0, entry->first_time});
    Session *session = inlet_session(entry->inlet);
    Bytes text = url_of(kept);
    Url url = url_parse(text);
    session->from_start = true;
    session->connection->transport = is_websocket ? TRANSPORT_WEBSOCKET : TRANSPORT_HTTP;
    session->connection->server_owner = owner_of(&url);
    if (url.authority.size)
        session->connection->server = memory_copy(url.authority);
    bool selected = text.size ? session_set_path(session, text) : session->selected;
    if (!is_websocket)
        return selected;
    HttpHead request = har_head(json_member(kept, "request"));
    session_keep_secrets(session, &request.secrets, text);
    http_head_free(&request);
    session_upgrade(session, nullptr, entry->first_time);
    return selected;
}

static size_t deliver_records(void *context, Bytes bytes)
{
    const HarEntry *entry = context;
    Inlet *inlet = entry->inlet;
    Bytes rest = bytes;
    for (Header header; rest.size >= sizeof header;
         rest = bytes_skip(rest, sizeof header + (size_t)header.size)) {
        memcpy(&header, rest.data, sizeof header);
        if (header.size > rest.size - sizeof header)
            break;
        Arrival packet = {.stamp = {0, header.time ? header.time : entry->first_time},
                          .from = header.from_client ? FROM_CLIENT : FROM_SERVER,
                          .text = header.text};
        if (header.time)
            dissector_advance(entry->dissector, packet.stamp);
        else
            inlet_connection(inlet)->untimed = true;
        if (header.unreadable) {
            session_report(inlet_session(inlet), FINDING_CAPTURE_GAP, place_at(packet.stamp),
                           "a packet in the HAR file is not read: it needs a type of send or "
                           "receive, an opcode of 1 or 2, and its data, in base64 for 2");
            session_lose(inlet_session(inlet), (Loss){packet.from, SIZE_UNKNOWN, false});
        } else {
            inlet_packet(inlet, bytes_of(rest.data + sizeof header, (size_t)header.size), packet);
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

/* 0 for none, which Playwright writes as -1. */
static Nanos time_of(const JsonNode *message)
{
    double seconds = number_of(json_member(message, "time"));
    if (seconds >= UINT32_MAX) /* past the year 2106, so milliseconds */
        seconds /= 1000;
    return seconds >= 0 && seconds < UINT32_MAX ? llround(seconds * 1e6) * 1000 : 0;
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
    if (entry->spill < 0)
        entry->spill = scratch_file_open(error);
    if (entry->spill < 0)
        return false;
    bool written = write_fully(entry->spill, buffer_bytes(&entry->waiting));
    entry->waiting.size = 0;
    return written || fail(error, "cannot write to %s: %s", scratch_folder(), strerror(errno));
}

/* -1 if it has none that a frame could have. */
static int opcode_of(const JsonNode *message)
{
    double number = number_of(json_member(message, "opcode"));
    return number <= UINT8_MAX && number == (int)number ? (int)number : -1;
}

bool har_entry_add_message(HarEntry *entry, const JsonNode *kept, const JsonNode *message,
                           Error *error)
{
    Bytes type = text_trim(json_string(json_member(message, "type")));
    int opcode = opcode_of(message);
    if (text_equal_fold(type, "error") || (opcode >= OPCODE_CLOSE && opcode <= OPCODE_PONG))
        return true;
    bool sent = text_equal_fold(type, "send");
    bool understood = (sent || text_equal_fold(type, "receive")) &&
                      (opcode == OPCODE_TEXT || opcode == OPCODE_BINARY);
    Nanos time = time_of(message);
    if (!entry->has_messages) {
        entry->has_messages = true;
        entry->first_time = time;
        if (url_of(kept).size)
            open_session(entry, kept, true);
    }
    add_record(entry,
               (Header){.time = time,
                        .from_client = sent,
                        .text = opcode == OPCODE_TEXT,
                        .unreadable = !understood},
               json_member(message, "data"));
    if (!entry->inlet)
        return entry->waiting.size < SPILL_BYTES || spill(entry, error);
    deliver_records(entry, buffer_bytes(&entry->waiting));
    entry->waiting.size = 0;
    return true;
}

static bool deliver_spilled(HarEntry *entry, Error *error)
{
    Buffer block = {}, carry = {};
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

/* Playwright may keep the messages in a file of their own, one to a line. */
typedef struct {
    HarEntry *entry;
    const JsonNode *kept;
    Error *error;
    Buffer carry;
    bool failed;
} MessageLines;

static void read_line(MessageLines *lines, Bytes line)
{
    line = text_trim(text_skip_bom(line));
    if (line.size == 0 || lines->failed)
        return;
    JsonTree tree = {};
    bool parsed = json_tree_parse(&tree, line, &(Phrase){});
    lines->failed = !har_entry_add_message(lines->entry, lines->kept,
                                           parsed ? json_tree_root(&tree) : nullptr, lines->error);
    json_tree_clear(&tree);
}

static size_t read_lines(void *lines, Bytes bytes)
{
    Bytes rest = bytes;
    while (bytes_contain(rest, "\n"))
        read_line(lines, bytes_split(&rest, '\n'));
    return bytes.size - rest.size;
}

static void feed_lines(void *context, Bytes piece)
{
    MessageLines *lines = context;
    buffer_feed_records(&lines->carry, piece, read_lines, lines);
}

static bool read_message_file(HarEntry *entry, const JsonNode *kept, Bytes name, Error *error)
{
    MessageLines lines = {entry, kept, error};
    entry->has_list = har_file_read(entry->files, name, feed_lines, &lines);
    read_line(&lines, buffer_bytes(&lines.carry));
    buffer_free(&lines.carry);
    return !lines.failed;
}

static void report_no_messages(const HarEntry *entry, Bytes file)
{
    Inlet *inlet = entry->inlet;
    Place place = place_at((Stamp){0, entry->first_time});
    session_explain(inlet_session(inlet), CAUSE_NO_MESSAGES);
    if (file.size)
        session_report(inlet_session(inlet), FINDING_CAPTURE_GAP, place,
                       "the messages of this WebSocket are in %s, which cannot be read from beside "
                       "the HAR file",
                       text_quote(file).text);
    else
        session_report(inlet_session(inlet), FINDING_CAPTURE_GAP, place,
                       "the HAR file has this WebSocket without its messages; record it with "
                       "Chrome, Playwright or mitmproxy");
    session_lose(inlet_session(inlet), (Loss){FROM_SERVER, SIZE_UNKNOWN, false});
}

bool har_entry_end(HarEntry *entry, const JsonNode *kept, bool whole, Error *error)
{
    const JsonNode *response = json_member(kept, "response");
    Bytes file = json_string(json_member(json_member(response, "content"), "_file"));
    int64_t status = 0;
    json_integer(json_member(response, "status"), &status);
    bool is_websocket = entry->has_messages || status == STATUS_SWITCHING;
    bool read = !is_websocket || entry->has_messages || !file.size ||
                read_message_file(entry, kept, file, error);
    bool selected = entry->inlet || open_session(entry, kept, is_websocket);
    Inlet *inlet = entry->inlet;
    read = (entry->spill < 0 || deliver_spilled(entry, error)) && read;
    deliver_records(entry, buffer_bytes(&entry->waiting));
    inlet_connection(inlet)->http_responses = status > 0;
    if (status >= STATUS_REDIRECT && status < 1000 && bytes_start_with(url_of(kept), LITERAL("ws")))
        inlet_report_refused_upgrade(inlet, url_of(kept), (int)status,
                                     (Stamp){0, entry->first_time});
    HttpHead head = is_websocket ? har_head(response) : (HttpHead){};
    inlet_connection(inlet)->may_deflate = deflate_of_response(&head).agreed;
    http_head_free(&head);
    if (is_websocket && !entry->has_list)
        report_no_messages(entry, file);
    else if (!is_websocket && selected)
        har_read_body(inlet, kept, entry->files, (Stamp){0, entry->first_time});
    session_end(inlet_session(inlet), (Ending){whole ? END_UNRECORDED : END_OPEN});
    inlet_close(inlet);
    buffer_free(&entry->waiting);
    free(entry);
    return read;
}
