#include "dissect/records/message.h"

const char *message_type_name(MessageType type)
{
    static const char *const names[MESSAGE_TYPE_COUNT] = {
#define X(name, text) text,
        MESSAGE_TYPES(X)
#undef X
    };
    return names[type];
}

const char *encoding_name(Encoding encoding)
{
    static const char *const names[ENCODING_COUNT] = {
        "rgba-snappy", "rgba-deflate", "indexed", "palette-swap", "pixel-free", "pico8-raw",
    };
    return names[encoding];
}
