#include "dissect/finding.h"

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
