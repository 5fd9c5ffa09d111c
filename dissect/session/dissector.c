#include "dissect/session/dissector.h"

#include "dissect/base/buffer.h"
#include "dissect/capture/flows.h"
#include "dissect/capture/fragments.h"
#include "dissect/codec/keylog.h"
#include "dissect/protocols/sprite/pixels.h"
#include "dissect/session/shared.h"

Dissector *dissector_new(const DissectOptions *options, Sink sink)
{
    Dissector *dissector = NEW(Dissector);
    dissector->options = *options;
    dissector->sink = sink;
    dissector->account = account_new();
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
    account_free(dissector->account);
    free(dissector);
}

void dissector_miss(Dissector *dissector, Cause cause, uint64_t bytes)
{
    account_skip(dissector->account,
                 (Skipped){cause, bytes, {OWNER_UNKNOWN}, dissector->connections + 1});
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
    /* These may have hidden whole connections, which would have no gap to show for it. */
    if (code == FINDING_CAPTURE_DAMAGED || code == FINDING_CAPTURE_DROPPED ||
        code == FINDING_LIMIT_INFLATION)
        dissector_miss(dissector, finding_cause(code), 0);
}

void dissector_advance(Dissector *dissector, Stamp stamp)
{
    if (!dissector->started)
        dissector->start_time = stamp.time;
    dissector->started = true;
    dissector->now = stamp;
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
    /* TCP shows by its own numbers whether it lacks them. */
    uint64_t unjoined = fragments_unjoined_bytes(dissector->fragments);
    if (unjoined)
        account_skip(dissector->account, (Skipped){CAUSE_FRAGMENTS, unjoined});
}

Account *dissector_account(Dissector *dissector)
{
    return dissector->account;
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
