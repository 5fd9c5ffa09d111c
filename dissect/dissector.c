#include "dissect/dissector.h"

#include "dissect/base/buffer.h"
#include "dissect/net/flows.h"
#include "dissect/net/fragments.h"
#include "dissect/net/keylog.h"
#include "dissect/shared.h"
#include "dissect/sprite/pixels.h"

Dissector *dissector_new(const DissectOptions *options, Sink sink)
{
    Dissector *dissector = NEW(Dissector);
    dissector->options = *options;
    dissector->sink = sink;
    dissector->allowance = allowance_new(options->brake);
    dissector->flows = flows_new(dissector);
    dissector->fragments = fragments_new();
    dissector->pixel_checker = pixel_checker_new(&dissector->allowance);
    dissector->keylog = keylog_new();
    return dissector;
}

void dissector_mute(Dissector *dissector)
{
    dissector->sink = (Sink){0};
}

void dissector_free(Dissector *dissector)
{
    if (!dissector)
        return;
    dissector_mute(dissector);
    flows_free(dissector->flows);
    fragments_free(dissector->fragments);
    pixel_checker_free(dissector->pixel_checker);
    keylog_free(dissector->keylog);
    free(dissector);
}

void dissector_note(Dissector *dissector, FindingCode code, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    Finding finding = {.code = code,
                       .severity = finding_kinds[code].severity,
                       .stamp = dissector->now,
                       .offset = NO_OFFSET,
                       .sprite = NO_SPRITE,
                       .text = buffer_text(&text)};
    if (dissector->sink.finding)
        dissector->sink.finding(dissector->sink.context, &finding);
    buffer_free(&text);
}

static bool first_time(bool *told)
{
    bool first = !*told;
    *told = true;
    return first;
}

static void read_datagram(Dissector *dissector, const Frame *frame, Datagram *datagram)
{
    if (datagram->is_fragment && !fragments_add(dissector->fragments, datagram, frame->stamp.time))
        return;
    Segment segment;
    if (segment_decode(datagram, frame->stamp, &segment))
        flows_add(dissector->flows, &segment);
    else if (datagram_starts_quic(datagram) && first_time(&dissector->told_of_quic))
        dissector_note(dissector, FINDING_CAPTURE_UNREAD,
                       "QUIC (HTTP/3 or WebTransport) is not read; start the browser with "
                       "--disable-quic, or save a HAR file");
    else if (datagram->protocol == IP_TCP && datagram->missing &&
             first_time(&dissector->told_of_snap))
        dissector_note(dissector, FINDING_CAPTURE_SNAP_LENGTH,
                       "the snap length cuts into TCP headers; record again with -s 0");
}

void dissector_frame(Dissector *dissector, const Frame *frame)
{
    dissector_advance(dissector, frame->stamp);
    if (dissector->sink.frame && !dissector->sink.frame(dissector->sink.context, frame))
        return;
    Datagram datagram;
    LinkResult result = datagram_decode(frame, &datagram);
    if (result == LINK_DATAGRAM)
        read_datagram(dissector, frame, &datagram);
    else if (result == LINK_UNKNOWN_TYPE && first_time(&dissector->told_of_link))
        dissector_note(dissector, FINDING_CAPTURE_UNREAD,
                       "frames of link type %u are not read; record on Ethernet, loopback or 'any'",
                       frame->link_type);
}

void dissector_tick(Dissector *dissector, Nanos now)
{
    if (!dissector->started)
        return;
    dissector->now.time = GREATER(now, dissector->now.time);
    flows_tick(dissector->flows, dissector->now.time);
}

void dissector_finish(Dissector *dissector)
{
    flows_close_all(dissector->flows);
}

Allowance *dissector_allowance(Dissector *dissector)
{
    return &dissector->allowance;
}

Keylog *dissector_keylog(Dissector *dissector)
{
    return dissector->keylog;
}

Nanos dissector_start_time(const Dissector *dissector)
{
    return dissector->start_time;
}

Stamp dissector_now(const Dissector *dissector)
{
    return dissector->now;
}
