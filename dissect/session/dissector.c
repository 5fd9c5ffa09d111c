#include "dissect/session/dissector.h"

#include "dissect/base/buffer.h"
#include "dissect/base/limits.h"
#include "dissect/codec/keylog.h"
#include "dissect/session/shared.h"

Dissector *dissector_new(const DissectOptions *options, Sink sink)
{
    Dissector *dissector = NEW(Dissector);
    dissector->options = *options;
    dissector->sink = sink;
    dissector->account = account_new();
    dissector->allowance = allowance_new(options->brake);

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
    slots_clear(&dissector->states);
    names_free(&dissector->names);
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
    sink_finding(&dissector->sink, &finding);
    buffer_free(&text);
    /* These may have hidden whole connections, which would have no gap to show for it. */
    if (code == FINDING_CAPTURE_DAMAGED || code == FINDING_CAPTURE_DROPPED ||
        code == FINDING_LIMIT_INFLATION)
        dissector_miss(dissector, finding_cause(code), 0);
}

void dissector_note_crowding(Dissector *dissector)
{
    if (!dissector->told_of_crowding)
        dissector_note(dissector, FINDING_LIMIT_CONNECTIONS,
                       "more than %d connections are open; the longest idle are let go",
                       LIMIT_OPEN_CONNECTIONS);
    dissector->told_of_crowding = true;
}

void dissector_advance(Dissector *dissector, Stamp stamp)
{
    if (!dissector->started)
        dissector->start_time = stamp.time;
    dissector->started = true;
    dissector->now = stamp;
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
