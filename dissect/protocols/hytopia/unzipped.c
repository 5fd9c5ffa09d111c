#include "dissect/protocols/hytopia/unzipped.h"

#include "dissect/codec/decoder.h"

Unzipped hytopia_unzip(Bytes packet, Buffer *scratch, size_t limit, Allowance *allowance)
{
    if (codec_by_magic(packet) != CODEC_GZIP)
        return (Unzipped){packet};
    scratch->size = 0;
    DecodeStatus status = decode_whole(CODEC_GZIP, &packet, scratch, limit + 1, allowance);
    Unzipped content = {buffer_bytes(scratch), .gzipped = true, .too_large = scratch->size > limit,
                        .refused = status == DECODE_REFUSED};
    if (status == DECODE_CORRUPT)
        content.error = "is corrupt";
    else if (status == DECODE_MORE)
        content.error = "is cut short";
    else if (status != DECODE_END || packet.size)
        content.error = "has bytes after its end";
    return content;
}
