#include "analyzer/words/endings.h"

#include "analyzer/words/units.h"

static Phrase end_in_words(const Ending *end)
{
    const char *side = direction_name(end->by);
    switch (end->how) {
    case END_OPEN:
        return phrase("still open");
    case END_CLOSE:
        return end->has_code ? phrase("%s closed (%u)", side, end->code)
                             : phrase("%s closed", side);
    case END_FIN:
        return phrase("%s hung up", side);
    case END_RESET:
        return phrase("%s reset it", side);
    default:
        return (Phrase){""};
    }
}

Phrase ending_in_words(const Connection *connection)
{
    Phrase end = end_in_words(&connection->end);
    Pings pings = connection->pings;
    if (pings.unanswered == 0)
        return end;
    return phrase("%.40s, %.20s of %.20s ping%s %s", end.text, format_count(pings.unanswered).text,
                  format_count(pings.sent).text, plural(pings.sent),
                  connection->missing ? "not seen answered" : "unanswered");
}
