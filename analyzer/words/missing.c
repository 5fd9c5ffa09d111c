#include "analyzer/words/missing.h"

#include "analyzer/words/units.h"

Phrase missing_in_words(Cause cause, Unread unread)
{
    Phrase size = unread.bytes ? format_size(unread.bytes) : (Phrase){""};
    if (unread.connection == 0)
        return unread.bytes ? phrase("%s (%.20s)", cause_in_words(cause), size.text)
                            : phrase("%s", cause_in_words(cause));
    Phrase more = unread.count > 1 ? phrase(" and %.20s more", format_count(unread.count - 1).text)
                                   : (Phrase){""};
    return phrase("%s (%.20s%son conn %u%.30s)", cause_in_words(cause), size.text,
                  unread.bytes ? ", " : "", unread.connection, more.text);
}
