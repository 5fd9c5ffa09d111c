#include <inttypes.h>

#include "analyzer/report/report_json.h"
#include "dissect/base/limits.h"
#include "dissect/base/url.h"
#include "dissect/codec/decoder.h"
#include "dissect/codec/json_tree.h"
#include "dissect/records/protocol.h"

typedef struct {
    const char *bad_key;      /* the first whose value is no count */
    const JsonNode *stranger; /* the first type, encoding or cause that this version lacks */
} MergeFaults;

/* An absent or null count is 0. */
static uint64_t count_of(MergeFaults *reading, const JsonNode *object, const char *key)
{
    const JsonNode *node = json_member(object, key);
    int64_t value = 0;
    if (node && node->type != JSON_NULL && (!json_integer(node, &value) || value < 0) &&
        !reading->bad_key)
        reading->bad_key = key;
    return (uint64_t)GREATER(value, 0);
}

/* `name_at` gives every name that this version has, and then null. */
static void note_stranger(MergeFaults *reading, const JsonNode *object,
                          const char *(*name_at)(size_t))
{
    for (const JsonNode *member = nullptr;
         !reading->stranger && (member = json_next(object, member));) {
        size_t i = 0;
        while (member->key && name_at(i) &&
               !bytes_is(bytes_of(member->key, member->key_size), name_at(i)))
            i++;
        if (!name_at(i))
            reading->stranger = member;
    }
}

static const char *cause_at(size_t index)
{
    return index < CAUSE_COUNT ? cause_name((Cause)index) : nullptr;
}

static void read_inits(MergeFaults *reading, const JsonNode *entry, PathSummary *part)
{
    const JsonNode *one = json_member(entry, "init"), *many = json_member(entry, "inits");
    if (many) {
        part->complete_inits = count_of(reading, many, "complete");
        part->incomplete_inits = count_of(reading, many, "incomplete");
        part->smallest_init = count_of(reading, many, "smallest");
        part->largest_init = count_of(reading, many, "largest");
    } else if (json_is(json_member(one, "complete"), JSON_TRUE)) {
        part->complete_inits = 1;
        part->smallest_init = part->largest_init = count_of(reading, one, "bytes");
    } else {
        part->incomplete_inits = json_is(one, JSON_OBJECT);
    }
}

/* Reports of 0.1.0 do not say what was sent. */
static uint64_t sent_bytes_of(MergeFaults *reading, const JsonNode *object)
{
    return count_of(reading, object, json_member(object, "sent_bytes") ? "sent_bytes" : "bytes");
}

static Cost cost_of(MergeFaults *reading, const JsonNode *node)
{
    return (Cost){count_of(reading, node, "count"), count_of(reading, node, "bytes"),
                  sent_bytes_of(reading, node)};
}

static void read_messages(MergeFaults *reading, const JsonNode *messages, TypeTallies *tallies)
{
    const MessageType *type;
    for (size_t i = 0; (type = message_type_at(i)); i++) {
        Cost cost = cost_of(reading, json_member(messages, type->name));
        if (cost.count)
            tallies_add(tallies, type, cost);
    }
}

static void read_names(Summary *summary, MergeFaults *reading, const JsonNode *names,
                       NameCosts *costs)
{
    for (const JsonNode *member = nullptr; (member = json_next(names, member)) && member->key;)
        cost_add(name_costs_obtain(
                     costs, names_intern(&summary->names, bytes_of(member->key, member->key_size))),
                 cost_of(reading, member));
}

static unsigned compression_of(Bytes name)
{
    return (bytes_contain(name, compression_name(COMPRESSED_BY_GZIP)) ? COMPRESSED_BY_GZIP : 0U) |
           (bytes_contain(name, compression_name(COMPRESSED_BY_DEFLATE)) ? COMPRESSED_BY_DEFLATE
                                                                         : 0U);
}

/* A connection, or a path of an earlier merge. */
static void add_entry(Summary *summary, MergeFaults *reading, const JsonNode *entry)
{
    Bytes path = json_string(json_member(entry, "path")),
          protocol = json_string(json_member(entry, "protocol"));
    const JsonNode *waste = json_member(entry, "waste"), *messages = json_member(entry, "messages");
    Buffer bare_path = {};
    url_add_bare_path(&bare_path, path);
    note_stranger(reading, messages, message_type_choice);
    PathSummary part = {
        .path = path.size ? (char *)buffer_text(&bare_path) : nullptr,
        .protocol = memory_copy(protocol),
        .sprites_off = json_is(json_member(entry, "sprites_off"), JSON_TRUE),
        .connections =
            json_member(entry, "connections") ? count_of(reading, entry, "connections") : 1,
        .stream_bytes = count_of(reading, entry, "tcp_bytes"),
        .waste = {count_of(reading, waste, "resent_sprite_bytes"),
                  count_of(reading, waste, "unchanged_object_bytes"),
                  count_of(reading, waste, "rebuilt_object_bytes")},
    };
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        const JsonNode *traffic =
            json_member(entry, from == FROM_SERVER ? "server_packets" : "client_packets");
        part.traffic[from] =
            (Traffic){count_of(reading, traffic, "count"), count_of(reading, traffic, "bytes"),
                      count_of(reading, traffic, "wire_bytes"),
                      count_of(reading, traffic, "largest"), sent_bytes_of(reading, traffic)};
    }
    read_messages(reading, messages, &part.messages);
    read_names(summary, reading, json_member(entry, "names"), &part.names);
    part.compression = compression_of(json_string(json_member(entry, "compression")));
    read_inits(reading, entry, &part);
    summary_add_path(summary, &part);
    buffer_free(&bare_path);
    free(part.protocol);
    tallies_free(&part.messages);
    id_table_clear(&part.names);
}

static void add_totals(Summary *summary, MergeFaults *reading, const JsonNode *root)
{
    for (Encoding encoding = 0; encoding < ENCODING_COUNT; encoding++) {
        const JsonNode *node = json_member(json_member(root, "encodings"), encoding_name(encoding));
        summary->encodings[encoding].count += count_of(reading, node, "count");
        summary->encodings[encoding].wire_bytes += count_of(reading, node, "wire_bytes");
        summary->encodings[encoding].raw_bytes += count_of(reading, node, "raw_bytes");
    }
    const JsonNode *unread = json_member(root, "unread");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const JsonNode *node = json_member(unread, cause_name(cause));
        unread_add(&summary->unread[cause],
                   (Unread){count_of(reading, node, "count"), count_of(reading, node, "bytes")});
        unread_add(&summary->missing[cause], (Unread){count_of(reading, node, "game_count"),
                                                      count_of(reading, node, "game_bytes")});
    }
    note_stranger(reading, unread, cause_at);
    note_stranger(reading, json_member(root, "encodings"), encoding_choice);
    const JsonNode *findings = json_member(root, "findings");
    summary->findings[SEVERITY_ERROR] += count_of(reading, findings, "errors");
    summary->findings[SEVERITY_WARNING] += count_of(reading, findings, "warnings");
    summary->findings[SEVERITY_NOTE] += count_of(reading, findings, "notes");
    summary->reports += json_member(root, "reports") ? count_of(reading, root, "reports") : 1;
}

static bool add_document(Summary *summary, const JsonNode *root, Error *error)
{
    const JsonNode *entries = json_member(root, "connections") ? json_member(root, "connections")
                                                               : json_member(root, "paths");
    int64_t schema;
    if (!json_integer(json_member(root, "schema"), &schema) || !json_is(entries, JSON_ARRAY))
        return fail(error, "is not the output of 'spritecap report --format json'");
    if (schema != REPORT_SCHEMA)
        return fail(error,
                    "has schema %" PRId64 ", and this version reads %d; use a later spritecap",
                    schema, REPORT_SCHEMA);
    MergeFaults reading = {};
    for (const JsonNode *entry = nullptr; (entry = json_next(entries, entry));)
        add_entry(summary, &reading, entry);
    add_totals(summary, &reading, root);
    if (reading.stranger)
        return fail(error,
                    "counts %s, which this version does not know; use the spritecap that wrote it",
                    text_quote(bytes_of(reading.stranger->key, reading.stranger->key_size)).text);
    return !reading.bad_key || fail(error, "has a \"%s\" that is not a count", reading.bad_key);
}

bool summary_add_report(Summary *summary, Bytes text, Error *error)
{
    Buffer plain = {};
    decode_whole(codec_by_magic(text), &text, &plain, LIMIT_PAYLOAD_BYTES, nullptr);
    JsonTree tree = {};
    Phrase why;
    bool added = json_tree_parse(&tree, buffer_bytes(&plain), &why)
                     ? add_document(summary, json_tree_root(&tree), error)
                     : fail(error, "is not a JSON report: %s", why.text);
    json_tree_clear(&tree);
    buffer_free(&plain);
    return added;
}
