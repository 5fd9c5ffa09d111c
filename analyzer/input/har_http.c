#include "analyzer/input/har_http.h"

#include <math.h>
#include <time.h>

#include "dissect/transport/http_body.h"

Nanos har_start_time(const JsonNode *entry)
{
    Phrase text = phrase(
        "%.*s", PRINT_BYTES(bytes_head(json_string(json_member(entry, "startedDateTime")), 64)));
    struct tm date = {}, zone = {};
    char *rest = strptime(text.text, "%Y-%m-%dT%H:%M:%S", &date);
    if (!rest)
        return 0;
    double fraction = *rest == '.' ? strtod(rest, &rest) : 0;
    (void)strptime(rest, "%z", &zone);
    int64_t seconds = timegm(&date) - zone.tm_gmtoff;
    if (seconds < 0 || seconds >= UINT32_MAX || fraction >= 1)
        return 0;
    return seconds * SECOND + llround(fraction * 1e6) * 1000;
}

HttpHead har_head(const JsonNode *message)
{
    HttpHead head = {};
    int64_t status;
    if (json_integer(json_member(message, "status"), &status) && status > 0 && status < 1000)
        head.status = (int)status;
    buffer_add(&head.target, json_string(json_member(message, "url")));
    const JsonNode *headers = json_member(message, "headers");
    for (const JsonNode *header = nullptr; (header = json_next(headers, header));)
        http_head_add(&head, json_string(json_member(header, "name")),
                      json_string(json_member(header, "value")));
    return head;
}

typedef struct {
    HttpBody *body;
    uint64_t size;
} Feeding;

static void feed(void *context, Bytes piece)
{
    Feeding *feeding = context;
    feeding->size += piece.size;
    body_feed(feeding->body, piece);
}

/* Returns whether all that the entry holds or names was read. */
static bool feed_content(Feeding *feeding, const JsonNode *content, const HarFiles *files)
{
    Bytes text = json_string(json_member(content, "text"));
    Bytes file = json_string(json_member(content, "_file"));
    if (text.size == 0 && file.size)
        return har_file_read(files, file, feed, feeding);
    if (!bytes_is(json_string(json_member(content, "encoding")), "base64")) {
        feed(feeding, text);
        return true;
    }
    Buffer decoded = {};
    bool whole = text_decode_base64(&decoded, text);
    feed(feeding, buffer_bytes(&decoded));
    buffer_free(&decoded);
    return whole;
}

/* A size of 0 or -1 is a recorder's way of not saying. */
static bool contradicts(const JsonNode *declared, uint64_t size)
{
    int64_t value;
    return json_integer(declared, &value) && value > 0 && (uint64_t)value != size;
}

/* Recorders cut long bodies and damage binary ones, and only the sizes show it. */
static bool has_true_size(const JsonNode *response, const HttpHead *head, bool was_coded,
                          uint64_t size)
{
    if (contradicts(json_member(json_member(response, "content"), "size"), size))
        return false;
    if (was_coded || head->chunked)
        return true;
    int64_t length;
    if (text_to_integer(buffer_bytes(&head->content_length), &length))
        return (uint64_t)length == size;
    return !contradicts(json_member(response, "bodySize"), size);
}

static bool has_body(const JsonNode *entry, int status)
{
    Bytes method = json_string(json_member(json_member(entry, "request"), "method"));
    return !bytes_is(method, "HEAD") && status != STATUS_NO_CONTENT;
}

void har_read_body(Inlet *inlet, const JsonNode *entry, const HarFiles *files, Stamp stamp)
{
    const JsonNode *response = json_member(entry, "response"),
                   *content = json_member(response, "content");
    HttpHead head = har_head(response);
    bool was_coded = head.content_coding.size > 0;
    head.content_coding.size = 0; /* the browser has undone it */
    buffer_add(&head.content_type, json_string(json_member(content, "mimeType")));
    Feeding feeding = {body_begin(inlet, FROM_SERVER, &head)};
    bool whole = feed_content(&feeding, content, files) &&
                 has_true_size(response, &head, was_coded, feeding.size);
    /* Recorders keep no body of a redirect or an error, and none of those is a map. */
    bool matters = feeding.size || (has_body(entry, head.status) && head.status >= STATUS_OK &&
                                    head.status < STATUS_REDIRECT);
    body_end(feeding.body, stamp, whole || !matters ? BODY_WHOLE : BODY_DAMAGED);
    http_head_free(&head);
}
