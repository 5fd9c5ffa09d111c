#include "dissect/codec/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>

#include <brotli/decode.h>
#include <libdeflate.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    FIRST_DRAIN_STEP = 4096,
    LONGEST_DRAIN_STEP = 1 << 20, /* between two looks at the allowance */
    UTF16_STEP = 16384,
};

struct Decoder {
    Codec codec;
    Allowance *allowance;
    const char *error;
    z_stream zlib;
    uint32_t adler, last_four; /* of what has been inflated, and the last bytes of its input */
    BrotliDecoderState *brotli;
    ZSTD_DStream *zstd;
    iconv_t utf16;
    Buffer utf16_in, utf16_out; /* characters that a piece of input or output splits */
};

typedef struct {
    uint8_t *at;
    size_t left;
} Room;

const char *codec_name(Codec codec)
{
    static const char *const names[] = {"none",   "gzip", "zlib",  "deflate",
                                        "Brotli", "zstd", "UTF-16"};
    return names[codec];
}

Codec codec_by_magic(Bytes head)
{
    if (bytes_start_with(head, LITERAL("\x1f\x8b")))
        return CODEC_GZIP;
    uint32_t magic = head.size >= 4 ? load_u32le(head.data) : 0;
    if (magic == ZSTD_MAGICNUMBER ||
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return CODEC_ZSTD;
    bool marked =
        bytes_start_with(head, LITERAL("\xff\xfe")) || bytes_start_with(head, LITERAL("\xfe\xff"));
    return marked && head.size >= 4 && (head.data[2] == 0) != (head.data[3] == 0) ? CODEC_UTF16
                                                                                  : CODEC_NONE;
}

static bool uses_zlib(Codec codec)
{
    return codec == CODEC_GZIP || codec == CODEC_ZLIB || codec == CODEC_DEFLATE;
}

Decoder *decoder_new(Codec codec, Allowance *allowance)
{
    Decoder *decoder = NEW(Decoder);
    decoder->codec = codec;
    decoder->allowance = allowance;
    int window = -MAX_WBITS;
    if (codec == CODEC_GZIP)
        window = MAX_WBITS + 16;
    else if (codec == CODEC_ZLIB)
        window = MAX_WBITS;
    if (uses_zlib(codec) && inflateInit2(&decoder->zlib, window) != Z_OK)
        memory_exhausted();
    if (codec == CODEC_ZLIB)
        inflateValidate(&decoder->zlib, false);
    decoder->adler = 1;
    if (codec == CODEC_BROTLI)
        decoder->brotli = memory_checked(BrotliDecoderCreateInstance(nullptr, nullptr, nullptr));
    if (codec == CODEC_ZSTD)
        decoder->zstd = memory_checked(ZSTD_createDStream());
    if (codec == CODEC_UTF16) {
        decoder->utf16 = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)decoder->utf16 == -1)
            memory_exhausted();
    }
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    if (!decoder)
        return;
    if (uses_zlib(decoder->codec))
        inflateEnd(&decoder->zlib);
    if (decoder->codec == CODEC_UTF16)
        iconv_close(decoder->utf16);
    BrotliDecoderDestroyInstance(decoder->brotli);
    ZSTD_freeDStream(decoder->zstd);
    buffer_free(&decoder->utf16_in);
    buffer_free(&decoder->utf16_out);
    free(decoder);
}

void decoder_restart(Decoder *decoder, bool keep_window)
{
    if (!uses_zlib(decoder->codec))
        return; /* zstd goes on to the next frame by itself, and the others have none */
    decoder->adler = 1;
    /* Saving and restoring the window would cost 64 KiB of copying for a stream of two bytes. */
    if (keep_window)
        inflateResetKeep(&decoder->zlib);
    else
        inflateReset(&decoder->zlib);
}

static DecodeStatus corrupt(Decoder *decoder, const char *error)
{
    decoder->error = error;
    return DECODE_CORRUPT;
}

static void advance(Room *room, size_t count)
{
    room->at += count;
    room->left -= count;
}

static DecodeStatus run_copy(Bytes *input, Room *room)
{
    Bytes piece = bytes_head(*input, room->left);
    if (piece.size)
        memcpy(room->at, piece.data, piece.size);
    advance(room, piece.size);
    *input = bytes_skip(*input, piece.size);
    return DECODE_MORE;
}

/* zlib's own Adler-32 takes a sixth of all its time, so it is switched off for libdeflate's. */
static void follow_adler(Decoder *decoder, Bytes taken, Bytes made)
{
    decoder->adler = libdeflate_adler32(decoder->adler, made.data, made.size);
    for (size_t i = taken.size - LESSER(taken.size, sizeof decoder->last_four); i < taken.size; i++)
        decoder->last_four = decoder->last_four << 8 | taken.data[i];
}

static DecodeStatus run_zlib(Decoder *decoder, Bytes *input, Room *room)
{
    z_stream *zlib = &decoder->zlib;
    uInt offered = (uInt)LESSER(input->size, UINT_MAX);
    zlib->next_in = input->data;
    zlib->avail_in = offered;
    zlib->next_out = room->at;
    zlib->avail_out = (uInt)LESSER(room->left, UINT_MAX);
    int result = inflate(zlib, Z_SYNC_FLUSH);
    Bytes taken = bytes_head(*input, offered - zlib->avail_in),
          made = bytes_of(room->at, (size_t)(zlib->next_out - room->at));
    *input = bytes_skip(*input, taken.size);
    advance(room, made.size);
    if (decoder->codec == CODEC_ZLIB)
        follow_adler(decoder, taken, made);
    if (decoder->codec == CODEC_ZLIB && result == Z_STREAM_END &&
        decoder->adler != decoder->last_four)
        return corrupt(decoder, ZLIB_BAD_ADLER);
    if (result == Z_MEM_ERROR)
        memory_exhausted();
    if (result == Z_OK || result == Z_BUF_ERROR)
        return DECODE_MORE;
    if (result == Z_NEED_DICT)
        return corrupt(decoder, "it needs a preset dictionary");
    return result == Z_STREAM_END ? DECODE_END
                                  : corrupt(decoder, zlib->msg ? zlib->msg : "corrupt");
}

static DecodeStatus run_brotli(Decoder *decoder, Bytes *input, Room *room)
{
    BrotliDecoderResult result = BrotliDecoderDecompressStream(
        decoder->brotli, &input->size, &input->data, &room->left, &room->at, nullptr);
    if (result != BROTLI_DECODER_RESULT_ERROR)
        return result == BROTLI_DECODER_RESULT_SUCCESS ? DECODE_END : DECODE_MORE;
    BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(decoder->brotli);
    if (code <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES &&
        code >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES)
        memory_exhausted();
    return corrupt(decoder, BrotliDecoderErrorString(code));
}

static DecodeStatus run_zstd(Decoder *decoder, Bytes *input, Room *room)
{
    ZSTD_inBuffer in = {input->data, input->size, 0};
    ZSTD_outBuffer out = {room->at, room->left, 0};
    size_t result;
    do /* past skippable frames, which pzstd starts with */
        result = ZSTD_decompressStream(decoder->zstd, &out, &in);
    while (result == 0 && out.pos == 0 && in.pos < in.size);
    *input = bytes_skip(*input, in.pos);
    advance(room, out.pos);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        memory_exhausted();
    if (ZSTD_isError(result))
        return corrupt(decoder, ZSTD_getErrorName(result));
    return result == 0 ? DECODE_END : DECODE_MORE;
}

static DecodeStatus run_utf16(Decoder *decoder, Bytes *input, Room *room)
{
    Buffer *from = &decoder->utf16_in, *to = &decoder->utf16_out;
    for (;;) {
        Bytes ready = buffer_bytes(to);
        run_copy(&ready, room);
        buffer_drop_front(to, to->size - ready.size);
        if (room->left == 0 || input->size == 0)
            return DECODE_MORE;
        buffer_add(from, bytes_head(*input, UTF16_STEP));
        *input = bytes_skip(*input, UTF16_STEP);
        size_t unread = from->size, space = from->size * 2;
        char *in = (char *)from->data, *out = (char *)buffer_room(to, space);
        if (iconv(decoder->utf16, &in, &unread, &out, &space) == (size_t)-1 && errno == EILSEQ)
            return corrupt(decoder, "a surrogate without its pair");
        to->size = from->size * 2 - space;
        buffer_drop_front(from, from->size - unread);
    }
}

static DecodeStatus run_codec(Decoder *decoder, Bytes *input, Room *room)
{
    switch (decoder->codec) {
    case CODEC_NONE:
        return run_copy(input, room);
    case CODEC_BROTLI:
        return run_brotli(decoder, input, room);
    case CODEC_ZSTD:
        return run_zstd(decoder, input, room);
    case CODEC_UTF16:
        return run_utf16(decoder, input, room);
    default:
        return run_zlib(decoder, input, room);
    }
}

DecodeStatus decoder_run(Decoder *decoder, Bytes *input, Buffer *out, size_t most)
{
    if (!allowance_is_open(decoder->allowance))
        return DECODE_REFUSED;
    Room room = {buffer_room(out, most), most};
    DecodeStatus status = run_codec(decoder, input, &room);
    out->size += most - room.left;
    allowance_spend(decoder->allowance, most - room.left);
    return status;
}

DecodeStatus decoder_drain(Decoder *decoder, Bytes *input, Buffer *out, size_t limit)
{
    for (;;) {
        size_t before = out->size;
        size_t step = LESSER(before / 2 + FIRST_DRAIN_STEP, (size_t)LONGEST_DRAIN_STEP);
        size_t most = LESSER(step, limit - before);
        DecodeStatus status = decoder_run(decoder, input, out, most);
        if (status != DECODE_MORE || out->size - before < most || out->size == limit)
            return status;
    }
}

DecodeStatus decode_whole(Codec codec, Bytes *input, Buffer *out, size_t limit,
                          Allowance *allowance)
{
    Decoder *decoder = decoder_new(codec, allowance);
    DecodeStatus status = decoder_drain(decoder, input, out, limit);
    decoder_free(decoder);
    return status;
}

const char *decoder_error(const Decoder *decoder)
{
    return decoder->error ? decoder->error : "the stream stops before its end";
}
