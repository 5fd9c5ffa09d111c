/* Close codes (RFC 6455, section 7.4, and the IANA registry). */
#include "dissect/base/text.h"
#include "dissect/transport/websocket.h"
#include "dissect/transport/websocket_frame.h"

/* Null for a code that may not be sent. */
static const char *meaning_of(uint16_t code)
{
    static const char *const meanings[] = {
        "normal",
        "going away",
        "protocol error",
        "unsupported data",
        nullptr,
        nullptr,
        nullptr,
        "invalid payload data",
        "policy violation",
        "message too big",
        "missing extension",
        "internal error",
        "service restart",
        "try again later",
        "bad gateway",
    };
    if (code >= 3000 && code <= 4999)
        return code < 4000 ? "defined by a library" : "defined by the application";
    return code >= CLOSE_NORMAL && code < CLOSE_NORMAL + COUNT_OF(meanings)
               ? meanings[code - CLOSE_NORMAL]
               : nullptr;
}

static void report_abnormal(Session *session, const char *sender, uint16_t code, Bytes reason,
                            Stamp stamp)
{
    Buffer shown = {};
    text_escape(&shown, reason);
    session_report(session, FINDING_WEBSOCKET_ABNORMAL_CLOSE, place_at(stamp),
                   "the %s closed with code %u (%s)%s%s%s", sender, code, meaning_of(code),
                   reason.size ? ": '" : "", buffer_text(&shown), reason.size ? "'" : "");
    buffer_free(&shown);
}

void websocket_check_close(Session *session, Direction from, Buffer *frame, Stamp stamp)
{
    secrets_mask(&session->secrets, frame->data, frame->size, true);
    Bytes payload = buffer_bytes(frame);
    uint16_t code = payload.size >= 2 ? load_u16be(payload.data) : CLOSE_NORMAL;
    bool is_echo = session->saw_close_frame,
         is_abnormal = code != CLOSE_NORMAL && code != CLOSE_GOING_AWAY;
    session->saw_close_frame = true;
    session_end(session, (Ending){END_CLOSE, from, code, payload.size >= 2, is_abnormal});
    const char *sender = direction_name(from);
    Bytes reason = bytes_skip(payload, 2);
    if (payload.size == 1)
        session_report(session, FINDING_WEBSOCKET_BAD_CLOSE, place_at(stamp),
                       "the %s's close frame has 1 byte, and a code takes 2", sender);
    else if (!meaning_of(code))
        session_report(session, FINDING_WEBSOCKET_BAD_CLOSE, place_at(stamp),
                       "the %s closed with code %u, which may not be sent", sender, code);
    else if (!utf8_is_valid(reason))
        session_report(session, FINDING_WEBSOCKET_BAD_UTF8, place_at(stamp),
                       "the %s's close reason %s is not UTF-8", sender, text_quote(reason).text);
    else if (is_abnormal && !is_echo)
        report_abnormal(session, sender, code, reason, stamp);
}
