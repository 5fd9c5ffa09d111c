#include "analyzer/input/content.h"

#include "analyzer/input/har.h"
#include "analyzer/input/payload.h"
#include "dissect/base/limits.h"
#include "dissect/capture/capture_file.h"
#include "dissect/codec/decoder.h"

enum {
    TELLING_BYTES = 4 * KIB,
    /* zstd gives nothing until it has a whole block. */
    TELLING_WRAPPED_BYTES = 256 * KIB,
    UNWRAP_STEP = 256 * KIB,
};

struct Content {
    const InputOptions *options;
    Dissector *dissector;
    const char *name, *path;
    bool refused; /* it has no frames, and an option needs them */
    Buffer head;
    size_t head_used;

    Codec codec;
    Decoder *decoder;
    DecodeStatus decoded;
    Buffer unwrapped;

    /* One of these, once the head has told which. */
    CaptureFile *capture;
    Har *har;
    Payload *payload;
};

Content *content_new(const InputOptions *options, Dissector *dissector, const char *name,
                     const char *path)
{
    Content *content = NEW(Content);
    *content = (Content){.options = options, .dissector = dissector, .name = name, .path = path};
    return content;
}

void content_free(Content *content)
{
    if (!content)
        return;
    if (content->capture)
        capture_file_finish(content->capture, &(Phrase){});
    har_free(content->har);
    payload_free(content->payload);
    decoder_free(content->decoder);
    buffer_free(&content->head);
    buffer_free(&content->unwrapped);
    free(content);
}

static bool is_told(const Content *content)
{
    return content->capture || content->har || content->payload;
}

/* A map keeps its wrapping, which is one of the layers that it reports. */
static void try_to_tell(Content *content, bool at_end)
{
    Bytes head = buffer_bytes(&content->head), inside = head;
    Codec codec = codec_by_magic(head);
    Buffer peek = {};
    if (codec != CODEC_NONE) {
        decode_whole(codec, &inside, &peek, TELLING_BYTES, nullptr);
        inside = buffer_bytes(&peek);
    }
    if (capture_file_probe(inside))
        content->capture = capture_file_new(content->dissector);
    else if (har_probe(bytes_head(inside, TELLING_BYTES)))
        content->har = har_new(content->dissector, content->path, content->options->guard);
    else if (at_end || inside.size >= TELLING_BYTES || head.size >= TELLING_WRAPPED_BYTES)
        content->payload = payload_new(content->options, content->dissector, head);
    if ((content->capture || content->har) && codec != CODEC_NONE)
        content->decoder =
            decoder_new(content->codec = codec, dissector_allowance(content->dissector));
    buffer_free(&peek);
    const InputOptions *options = content->options;
    content->refused =
        (content->har || content->payload) && (options->write_path || options->capture_filter);
}

static bool pass_on(Content *content, Bytes bytes)
{
    if (content->refused)
        return false;
    if (content->capture)
        return capture_file_feed(content->capture, bytes);
    return content->har ? har_feed(content->har, bytes) : payload_feed(content->payload, bytes);
}

static bool unwrap_step(Content *content, Bytes *bytes)
{
    if (content->decoded == DECODE_END)
        decoder_restart(content->decoder, false); /* files may be joined with cat */
    content->unwrapped.size = 0;
    content->decoded = decoder_run(content->decoder, bytes, &content->unwrapped, UNWRAP_STEP);
    return pass_on(content, buffer_bytes(&content->unwrapped)) &&
           (content->decoded == DECODE_MORE || content->decoded == DECODE_END);
}

static bool has_more_to_unwrap(const Content *content)
{
    return content->decoded == DECODE_MORE && content->unwrapped.size == UNWRAP_STEP;
}

static bool read_step(Content *content, Bytes *bytes)
{
    if (content->decoder)
        return unwrap_step(content, bytes);
    Bytes all = *bytes;
    *bytes = NO_BYTES;
    return pass_on(content, all);
}

static bool read_head_step(Content *content)
{
    Bytes rest = bytes_skip(buffer_bytes(&content->head), content->head_used);
    bool useful = read_step(content, &rest);
    content->head_used = useful ? content->head.size - rest.size : content->head.size;
    return useful;
}

bool content_feed(Content *content, Bytes *bytes)
{
    if (!is_told(content)) {
        buffer_add(&content->head, bytes_head(*bytes, TELLING_BYTES));
        *bytes = bytes_skip(*bytes, TELLING_BYTES);
        try_to_tell(content, false);
        return !is_told(content) || read_head_step(content);
    }
    return content->head_used < content->head.size ? read_head_step(content)
                                                   : read_step(content, bytes);
}

static void note_wrapping(Content *content, bool told_of_cut)
{
    if (content->decoded == DECODE_CORRUPT)
        dissector_note(content->dissector, FINDING_CAPTURE_DAMAGED,
                       "%s is not read to its end: its %s data is corrupt (%s)",
                       text_quote(bytes_of_text(content->name)).text, codec_name(content->codec),
                       decoder_error(content->decoder));
    else if (content->decoded == DECODE_REFUSED)
        dissector_note(content->dissector, FINDING_LIMIT_INFLATION, "%s is not read to its end: %s",
                       text_quote(bytes_of_text(content->name)).text,
                       allowance_refusal(dissector_allowance(content->dissector)));
    else if (content->decoded == DECODE_MORE && content->codec != CODEC_UTF16 && !told_of_cut)
        dissector_note(content->dissector, FINDING_CAPTURE_CUT_OFF,
                       "%s is cut off inside its %s data",
                       text_quote(bytes_of_text(content->name)).text, codec_name(content->codec));
}

static bool finish_recording(Content *content, bool stopped, Error *error)
{
    Phrase why;
    CaptureEnding ending = content->capture ? capture_file_finish(content->capture, &why)
                                            : har_finish(content->har, &why);
    content->capture = nullptr;
    if (ending == CAPTURE_UNREADABLE)
        return stopped || fail(error, "%s starts like a %s, but %s", content->name,
                               content->har ? "HAR file" : "capture", why.text);
    Phrase name = text_quote(bytes_of_text(content->name));
    if (ending == CAPTURE_DAMAGED)
        dissector_note(content->dissector, FINDING_CAPTURE_DAMAGED, "%s is not read to its end: %s",
                       name.text, why.text);
    else if (ending == CAPTURE_CUT && !stopped)
        dissector_note(content->dissector, FINDING_CAPTURE_CUT_OFF, "%s is cut off: %s", name.text,
                       why.text);
    if (content->decoder && !stopped)
        note_wrapping(content, ending != CAPTURE_WHOLE);
    return true;
}

bool content_finish(Content *content, bool stopped, Error *error)
{
    if (content->head.size == 0)
        return stopped || fail(error, "%s is empty", content->name);
    if (!is_told(content))
        try_to_tell(content, true);
    if (content->refused)
        return fail(error, "%s needs frames, and %s is not a capture",
                    content->options->write_path ? "-w" : "-f", content->name);
    while (content->head_used < content->head.size && read_head_step(content))
        continue;
    while (content->decoder && has_more_to_unwrap(content) && !stopped &&
           unwrap_step(content, &(Bytes){NO_BYTES.data, 0}))
        continue;
    if (!content->payload)
        return finish_recording(content, stopped, error);
    return stopped || payload_finish(content->payload, error) ||
           fail(error, "%s %s", content->name, error->text);
}
