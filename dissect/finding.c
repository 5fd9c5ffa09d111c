#include "dissect/finding.h"

const FindingKind finding_kinds[FINDING_COUNT] = {
#define X(name, code, severity, meaning) {code, SEVERITY_##severity, meaning},
    FINDINGS(X)
#undef X
};

FindingCode finding_by_name(Bytes name)
{
    FindingCode code = 0;
    while (code < FINDING_COUNT && !bytes_is(name, finding_kinds[code].code))
        code++;
    return code;
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}
