#include "analyzer/input/har.h"

#include "analyzer/input/har_entry.h"

/* {"log": {"entries": [{"_webSocketMessages": [{...}]}]}} */
enum {
    DEPTH_LOG = 1,
    DEPTH_ENTRIES,
    DEPTH_ENTRY,
    DEPTH_MEMBER,
    DEPTH_MESSAGE,
};

typedef enum {
    MEMBER_SKIPPED,
    MEMBER_KEPT,
    MEMBER_MESSAGES,
} Member;

struct Har {
    Dissector *dissector;
    HarFiles files;
    JsonParser *parser;

    bool started, in_log, in_entries, saw_entries;
    HarEntry *entry;
    Member member;
    JsonTree kept, message;
    Error error;
};

bool har_probe(Bytes head)
{
    head = text_trim(text_skip_bom(head));
    if (!bytes_start_with(head, LITERAL("{")))
        return false;
    bool starts_well = bytes_start_with(text_trim(bytes_skip(head, 1)), LITERAL("\"log\""));
    bool has_members = bytes_contain(head, "\"entries\"") || bytes_contain(head, "\"creator\"");
    return bytes_contain(head, "\"log\"") &&
           (has_members || (starts_well && bytes_contain(head, "\"pages\"")));
}

static bool keep(Har *har, JsonTree *tree, const JsonEvent *event)
{
    return json_tree_add(tree, event) || fail(&har->error, "an entry has too many values");
}

static bool end_entry(Har *har, bool whole)
{
    bool ended = har_entry_end(har->entry, json_tree_root(&har->kept), whole, &har->error);
    har->entry = nullptr;
    json_tree_clear(&har->kept);
    json_tree_clear(&har->message);
    return ended;
}

static bool read_message_event(Har *har, const JsonEvent *event)
{
    if (event->depth == DEPTH_MEMBER && event->type == JSON_ARRAY)
        har_entry_open_list(har->entry);
    if (event->depth < DEPTH_MESSAGE)
        return true;
    if (!keep(har, &har->message, event))
        return false;
    if (event->depth > DEPTH_MESSAGE || event->type == JSON_OBJECT || event->type == JSON_ARRAY)
        return true;
    bool added = har_entry_add_message(har->entry, json_tree_root(&har->kept),
                                       json_tree_root(&har->message), &har->error);
    json_tree_clear(&har->message);
    return added;
}

static bool read_entry_event(Har *har, const JsonEvent *event)
{
    if (event->depth == DEPTH_ENTRY)
        return end_entry(har, true);
    if (event->depth == DEPTH_MEMBER && event->type == JSON_KEY) {
        bool kept = bytes_is(event->text, "request") || bytes_is(event->text, "response") ||
                    bytes_is(event->text, "startedDateTime");
        har->member = kept                                          ? MEMBER_KEPT
                      : bytes_is(event->text, "_webSocketMessages") ? MEMBER_MESSAGES
                                                                    : MEMBER_SKIPPED;
    }
    if (har->member == MEMBER_MESSAGES)
        return read_message_event(har, event);
    return har->member == MEMBER_SKIPPED || keep(har, &har->kept, event);
}

static bool on_event(void *context, const JsonEvent *event)
{
    Har *har = context;
    if (har->entry)
        return read_entry_event(har, event);
    if (event->type == JSON_KEY && event->depth == DEPTH_LOG) {
        har->in_log = bytes_is(event->text, "log");
        har->in_entries = false;
    } else if (event->type == JSON_KEY && event->depth == DEPTH_ENTRIES) {
        har->saw_entries |= har->in_entries = har->in_log && bytes_is(event->text, "entries");
    } else if (event->type == JSON_OBJECT && event->depth == DEPTH_ENTRY && har->in_entries) {
        har->entry = har_entry_new(har->dissector, &har->files);
        return keep(har, &har->kept, event);
    }
    return true;
}

Har *har_new(Dissector *dissector, const char *path, Guard *guard)
{
    Har *har = NEW(Har);
    har->dissector = dissector;
    har->files = (HarFiles){path, guard, dissector};
    har->parser = json_parser_new(on_event, har);
    return har;
}

void har_free(Har *har)
{
    if (!har)
        return;
    if (har->entry)
        end_entry(har, false);
    json_parser_free(har->parser);

    free(har);
}

bool har_feed(Har *har, Bytes piece)
{
    if (!har->started)
        piece = text_skip_bom(piece);
    har->started = true;
    return json_feed(har->parser, piece) == JSON_OK;
}

CaptureEnding har_finish(Har *har, Phrase *why)
{
    JsonStatus status = json_finish(har->parser);
    if (har->entry && !end_entry(har, false))
        status = JSON_STOPPED;
    *why = status == JSON_STOPPED ? phrase("%.127s", har->error.text)
           : status != JSON_OK    ? json_error(har->parser)
                                  : phrase("it has no log.entries");
    if (!har->saw_entries)
        return CAPTURE_UNREADABLE;
    /* Entries are whole connections, so the rest of a HAR file is never just the end of play. */
    return status == JSON_OK ? CAPTURE_WHOLE : CAPTURE_DAMAGED;
}
