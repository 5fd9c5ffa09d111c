#include "dissect/transport/http_head.h"

static Buffer *kept_value(HttpHead *head, Bytes name)
{
    if (text_equal_fold(name, "content-encoding"))
        return &head->content_coding;
    if (text_equal_fold(name, "content-type"))
        return &head->content_type;
    if (text_equal_fold(name, "content-range"))
        return &head->content_range;
    if (text_equal_fold(name, "content-length"))
        return &head->content_length;
    return text_equal_fold(name, BASELINE_HEADER) ? &head->baseline : nullptr;
}

void http_head_add(HttpHead *head, Bytes name, Bytes value)
{
    assert(head);
    value = text_trim(value);
    Buffer *kept = kept_value(head, name);
    if (kept) {
        kept->size = 0;
        buffer_add(kept, value);
        return;
    }
    head->chunked |= text_equal_fold(name, "transfer-encoding");
    handshake_add_header(&head->handshake, name, value);
    if (head->target.size)
        secrets_add_header(&head->secrets, name, value);
}

void http_head_free(HttpHead *head)
{
    buffer_free(&head->target);
    buffer_free(&head->content_coding);
    buffer_free(&head->content_type);
    buffer_free(&head->content_range);
    buffer_free(&head->content_length);
    buffer_free(&head->baseline);
    handshake_free(&head->handshake);
    secrets_free(&head->secrets);
    *head = (HttpHead){};
}
