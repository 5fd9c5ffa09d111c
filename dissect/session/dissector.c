#include "dissect/session/dissector.h"

#include "dissect/base/buffer.h"
#include "dissect/base/limits.h"
#include "dissect/codec/keylog.h"
#include "dissect/session/shared.h"

enum {
    MOST_SESSIONS_APART = 1024,
};

void dissector_settle(Dissector *dissector)
{
    conveyor_settle(dissector->conveyor);
}

static Allowance *reach_allowance(void *context)
{
    Dissector *dissector = context;
    dissector_settle(dissector);
    return &dissector->allowance;
}

Dissector *dissector_new(const DissectOptions *options, Sink sink)
{
    Dissector *dissector = NEW_APART(Dissector);
    dissector->options = *options;
    dissector->sink = sink;
    dissector->conveyor = conveyor_new(options->crew);
    dissector->account = account_new();
    dissector->allowance = allowance_new(options->brake);
    dissector->loan = (Allowance){.brake = options->brake, .lender = {reach_allowance, dissector}};
    dissector->keylog = keylog_new();
    return dissector;
}

void dissector_mute(Dissector *dissector)
{
    dissector_settle(dissector);
    dissector->sink = (Sink){};
}

void dissector_free(Dissector *dissector)
{
    if (!dissector)
        return;
    dissector_mute(dissector);
    slots_clear(&dissector->transport_states);
    dissector_settle(dissector);
    slots_clear(&dissector->protocol_states);
    conveyor_free(dissector->conveyor);
    names_free(&dissector->names);
    keylog_free(dissector->keylog);
    account_free(dissector->account);
    free(dissector);
}

/* With very many connections, none stays in a cache from one packet to the next. */
void *dissector_connection_state(const Dissector *dissector, size_t size)
{
    return dissector->open_sessions < MOST_SESSIONS_APART ? memory_zeroed_apart(size)
                                                          : memory_zeroed(1, size);
}

typedef struct {
    Allowance *allowance;
    uint64_t input_bytes;
} Earning;

static void handle_earning(const void *event, Bytes)
{
    const Earning *earning = event;
    allowance_earn(earning->allowance, earning->input_bytes);
}

void dissector_earn(Dissector *dissector, uint64_t input_bytes)
{
    static const EventType type = {sizeof(Earning), handle_earning};
    *(Earning *)conveyor_begin(dissector->conveyor, &type, NO_BYTES) =
        (Earning){&dissector->allowance, input_bytes};
    conveyor_commit(dissector->conveyor);
}

typedef struct {
    Account *account;
    Skipped skipped;
} Skipping;

static void handle_skipping(const void *event, Bytes)
{
    const Skipping *skipping = event;
    account_skip(skipping->account, skipping->skipped);
}

void dissector_skip(Dissector *dissector, Skipped skipped)
{
    static const EventType type = {sizeof(Skipping), handle_skipping};
    *(Skipping *)conveyor_begin(dissector->conveyor, &type, NO_BYTES) =
        (Skipping){dissector->account, skipped};
    conveyor_commit(dissector->conveyor);
}

void dissector_miss(Dissector *dissector, Cause cause, uint64_t bytes)
{
    account_skip(dissector_account(dissector),
                 (Skipped){cause, bytes, {OWNER_UNKNOWN}, dissector->connections + 1});
}

void dissector_note(Dissector *dissector, FindingCode code, const char *format, ...)
{
    Buffer text = {};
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
    dissector_settle(dissector);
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
    if (!dissector->started) {
        dissector_settle(dissector);
        dissector->start_time = stamp.time;
        dissector->started = true;
    }
    dissector->now = stamp;
}

Account *dissector_account(Dissector *dissector)
{
    dissector_settle(dissector);
    return dissector->account;
}

Allowance *dissector_allowance(Dissector *dissector)
{
    return &dissector->loan;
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
