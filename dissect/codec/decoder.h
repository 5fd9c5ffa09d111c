/* One streaming interface to every decompressor. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/buffer.h"

typedef enum {
    CODEC_NONE,
    CODEC_GZIP,
    CODEC_ZLIB,
    CODEC_DEFLATE, /* with no header or checksum */
    CODEC_BROTLI,
    CODEC_ZSTD,
    CODEC_UTF16, /* to UTF-8, by its byte order mark */
} Codec;

typedef enum {
    DECODE_MORE,
    DECODE_END,
    DECODE_CORRUPT,
    DECODE_REFUSED, /* the allowance is not open, and nothing was done */
} DecodeStatus;

/* The error of a zlib stream whose only fault is its checksum. */
#define ZLIB_BAD_ADLER "incorrect data check"

typedef struct Decoder Decoder;

const char *codec_name(Codec codec);

/* The codec whose magic number begins `head`, or CODEC_NONE. */
Codec codec_by_magic(Bytes head);

/* What it gives out is taken from `allowance`, which may be null. */
Decoder *decoder_new(Codec codec, Allowance *allowance);
void decoder_free(Decoder *decoder);

/* Starts a new stream. With `keep_window`, CODEC_DEFLATE may still refer to the last one. */
void decoder_restart(Decoder *decoder, bool keep_window);

/* Advances `input` and adds at most `most` bytes to `out`. DECODE_MORE with fewer than `most`
 * means that the input is used up. After DECODE_END, `input` holds what follows the stream. */
DecodeStatus decoder_run(Decoder *decoder, Bytes *input, Buffer *out, size_t most);

/* As decoder_run(), but `out` grows only as bytes come, up to a size of `limit`. */
DecodeStatus decoder_drain(Decoder *decoder, Bytes *input, Buffer *out, size_t limit);

/* The same for a stream that is all at hand. */
DecodeStatus decode_whole(Codec codec, Bytes *input, Buffer *out, size_t limit,
                          Allowance *allowance);

/* The library's words for DECODE_CORRUPT. */
const char *decoder_error(const Decoder *decoder);
