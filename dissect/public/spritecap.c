#include "dissect/public/spritecap.h"

#include "dissect/base/limits.h"
#include "dissect/map/reader.h"
#include "dissect/session/detection.h"
#include "dissect/session/session.h"

static_assert((Severity)SPRITECAP_ERROR == SEVERITY_ERROR &&
                  (Severity)SPRITECAP_NOTE == SEVERITY_NOTE,
              "severities are passed on as they are");

struct spritecap_validator {
    Dissector *dissector;
    Session *session;
    spritecap_reporter *report;
    void *context;
    spritecap_verdict verdict; /* of the packet in hand */
};

static void on_finding(void *context, const Finding *finding)
{
    spritecap_validator *validator = context;
    const char *code = finding_kinds[finding->code].code;
    if (finding->severity == SEVERITY_ERROR)
        validator->verdict = SPRITECAP_INVALID;
    else if (validator->verdict == SPRITECAP_VALID && finding_is_limit(finding->code))
        validator->verdict = SPRITECAP_UNCHECKED;
    if (validator->report)
        validator->report(validator->context,
                          &(spritecap_finding){code, (spritecap_severity)finding->severity,
                                               finding->packet, finding->offset, finding->text});
}

static spritecap_validator *validator_new(Origin origin, spritecap_reporter *report, void *context)
{
    spritecap_validator *validator = NEW(spritecap_validator);
    *validator = (spritecap_validator){.report = report, .context = context};
    validator->dissector =
        dissector_new(&(DissectOptions){}, (Sink){.context = validator, .finding = on_finding});
    validator->session = session_open(validator->dissector, origin, (Stamp){});
    validator->session->from_start = true;
    return validator;
}

spritecap_validator *spritecap_validator_new(const char *protocol, spritecap_reporter *report,
                                             void *context)
{
    const Protocol *known = protocol_by_name(bytes_of_text(protocol));
    if (!known)
        return nullptr;
    spritecap_validator *validator = validator_new(ORIGIN_CAPTURE, report, context);
    session_upgrade(validator->session, known, 0);
    return validator;
}

spritecap_verdict spritecap_validate_packet(spritecap_validator *validator, spritecap_sender sender,
                                            const void *data, size_t size)
{
    Direction from = sender == SPRITECAP_FROM_CLIENT ? FROM_CLIENT : FROM_SERVER;
    if (size > LIMIT_PAYLOAD_BYTES) {
        session_lose(validator->session, (Loss){from, size, false, NO_BYTES});
        return SPRITECAP_UNCHECKED;
    }
    validator->verdict = SPRITECAP_VALID;
    dissector_earn(validator->dissector, size);
    session_packet(validator->session,
                   &(Packet){.bytes = size ? bytes_of(data, size) : NO_BYTES, .from = from});
    return validator->verdict;
}

void spritecap_validator_free(spritecap_validator *validator)
{
    if (!validator)
        return;
    session_close(validator->session);
    dissector_free(validator->dissector);
    free(validator);
}

spritecap_verdict spritecap_validate_map(const void *data, size_t size, spritecap_reporter *report,
                                         void *context)
{
    spritecap_validator *validator = validator_new(ORIGIN_FILE, report, context);
    dissector_earn(validator->dissector, size);
    Map *map =
        size ? map_read(bytes_of(data, size), session_map_options(validator->session)) : nullptr;
    if (map)
        session_map(validator->session, &(Packet){.number = 1}, map);
    spritecap_verdict verdict = map ? validator->verdict : SPRITECAP_UNCHECKED;
    spritecap_validator_free(validator);
    return verdict;
}

const char *spritecap_version()
{
    return SPRITECAP_VERSION;
}
