#include "dissect/records/scene_parts.h"

const char *encoding_name(Encoding encoding)
{
    static const char *const names[ENCODING_COUNT] = {
        "rgba-snappy", "rgba-deflate", "indexed", "palette-swap", "pixel-free", "pico8-raw",
    };
    return names[encoding];
}

const char *encoding_choice(size_t index)
{
    return index < ENCODING_COUNT ? encoding_name((Encoding)index) : nullptr;
}
