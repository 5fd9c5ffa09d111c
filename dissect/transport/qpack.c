#include "dissect/transport/qpack.h"

#include <nghttp3/nghttp3.h>

#include "dissect/base/limits.h"

void qpack_set_capacity(Qpack *qpack, uint64_t capacity)
{
    if (!qpack_awaits_capacity(qpack))
        return;
    if (capacity > LIMIT_HEADER_TABLE_BYTES)
        qpack_lose(qpack);
    else if (nghttp3_qpack_decoder_new(&qpack->decoder, (size_t)capacity, LIMIT_STREAMS,
                                       nghttp3_mem_default()) != 0)
        memory_exhausted();
}

void qpack_lose(Qpack *qpack)
{
    if (qpack->decoder)
        nghttp3_qpack_decoder_del(qpack->decoder);
    *qpack = (Qpack){.is_lost = true};
}

/* The decoder fails once too much of what it would answer has piled up. */
static void discard_answers(nghttp3_qpack_decoder *decoder)
{
    size_t size = nghttp3_qpack_decoder_get_decoder_streamlen(decoder);
    uint8_t *room = memory_zeroed(size + 1, 1);
    nghttp3_qpack_decoder_write_decoder(decoder, &(nghttp3_buf){room, room + size, room, room});
    free(room);
}

void qpack_add_instructions(Qpack *qpack, Bytes bytes)
{
    assert(!qpack_awaits_capacity(qpack));
    if (qpack->decoder &&
        nghttp3_qpack_decoder_read_encoder(qpack->decoder, bytes.data, bytes.size) < 0)
        qpack_lose(qpack);
}

static void pass_header(const nghttp3_qpack_nv *header, Exchange *exchange, Direction from)
{
    nghttp3_vec name = nghttp3_rcbuf_get_buf(header->name),
                value = nghttp3_rcbuf_get_buf(header->value);
    exchange_add_header(exchange, from, bytes_of(name.base, name.len),
                        bytes_of(value.base, value.len));
    nghttp3_rcbuf_decref(header->name);
    nghttp3_rcbuf_decref(header->value);
}

static QpackResult decode(nghttp3_qpack_decoder *decoder, nghttp3_qpack_stream_context *context,
                          Bytes block, Exchange *exchange, Direction from)
{
    for (;;) {
        nghttp3_qpack_nv header;
        uint8_t flags;
        nghttp3_ssize used = nghttp3_qpack_decoder_read_request(decoder, context, &header, &flags,
                                                                block.data, block.size, 1);
        if (used < 0)
            return QPACK_PART;
        if (flags & NGHTTP3_QPACK_DECODE_FLAG_BLOCKED)
            return QPACK_BLOCKED;
        if (flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL)
            return QPACK_WHOLE;
        if (!(flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT))
            return QPACK_PART;
        pass_header(&header, exchange, from);
        block = bytes_skip(block, (size_t)used);
    }
}

static QpackResult read_with(Qpack *qpack, Bytes block, Exchange *exchange, Direction from)
{
    nghttp3_qpack_stream_context *context;
    if (nghttp3_qpack_stream_context_new(&context, 0, nghttp3_mem_default()) != 0)
        memory_exhausted();
    QpackResult result = decode(qpack->decoder, context, block, exchange, from);
    nghttp3_qpack_stream_context_del(context);
    if (result == QPACK_PART)
        qpack_lose(qpack);
    else
        discard_answers(qpack->decoder);
    return result;
}

QpackResult qpack_read(Qpack *qpack, Bytes block, Exchange *exchange, Direction from)
{
    /* A block that starts with 0 needs no table, so it can be read whatever became of that. */
    if (bytes_start_with(block, LITERAL("\0"))) {
        Qpack empty = {};
        qpack_set_capacity(&empty, 0);
        QpackResult result = read_with(&empty, block, exchange, from);
        qpack_lose(&empty);
        return result;
    }
    if (qpack->is_lost)
        return QPACK_PART;
    return qpack->decoder ? read_with(qpack, block, exchange, from) : QPACK_BLOCKED;
}
