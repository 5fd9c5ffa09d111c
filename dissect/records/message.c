#include "dissect/records/message.h"

#include "dissect/base/text.h"

enum {
    SHOWN_TEXT_BYTES = 256,
};

void message_summarize(Buffer *out, const Message *message, Bytes label)
{
    out->size = 0;
    message->type->set->summarize(out, message, label);
}

void add_quoted_start(Buffer *out, Bytes text)
{
    if (text.size == 0)
        return;
    if (out->size)
        buffer_add_byte(out, ' ');
    buffer_add_byte(out, '\'');
    buffer_add(out, bytes_head(text, SHOWN_TEXT_BYTES));
    buffer_add_byte(out, '\'');
}
