#include "dissect/records/finding.h"

const FindingKind finding_kinds[FINDING_COUNT] = {
#define X(name, code, severity, meaning) {code, SEVERITY_##severity, meaning},
    FINDINGS(X)
#undef X
};

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

bool finding_is_limit(FindingCode code)
{
    return bytes_start_with(bytes_of_text(finding_kinds[code].code), LITERAL("limit."));
}

Cause finding_cause(FindingCode code)
{
    switch (code) {
    case FINDING_CAPTURE_GAP:
    case FINDING_CAPTURE_SNAP_LENGTH:
        return CAUSE_GAP;
    case FINDING_CAPTURE_MID_STREAM:
        return CAUSE_LATE_START;
    case FINDING_CAPTURE_CUT_OFF:
        return CAUSE_CUT_OFF;
    case FINDING_CAPTURE_DAMAGED:
        return CAUSE_DAMAGED;
    case FINDING_CAPTURE_ENCRYPTED:
        return CAUSE_ENCRYPTED;
    case FINDING_CAPTURE_UNDECRYPTED:
        return CAUSE_UNDECRYPTED;
    case FINDING_CAPTURE_UNREAD:
        return CAUSE_UNFOLLOWED;
    case FINDING_CAPTURE_DROPPED:
        return CAUSE_DROPPED;
    default:
        return finding_is_limit(code) ? CAUSE_LIMIT : CAUSE_UNRECOGNISED;
    }
}
