/* zlib streams that are damaged inside or underneath, or that are sound but unusual. */
#include <zlib.h>

#include "analyzer/mutate/forge.h"
#include "dissect/base/limits.h"

enum {
    WINDOW = 15,
    GZIP_WINDOW = 16 + WINDOW,
    MEMORY_LEVEL = 8,
    ADLER_BYTES = 4,
    FLIPS = 4,
};

typedef struct {
    const char *mutation;
    int level, window_bits, strategy;
    int flush; /* halfway */
    bool dictionary;
} DeflateSettings;

static const DeflateSettings styles[] = {
    {"zlib: as usual", 6, WINDOW},
    {"stored blocks: zlib level 0", 0, WINDOW},
    {"small window: 512 bytes", 6, 9},
    {"fixed codes: no Huffman tables", 6, WINDOW, Z_FIXED},
    {"no matches: Huffman codes alone", 6, WINDOW, Z_HUFFMAN_ONLY},
    {"zlib header: says fastest", 1, WINDOW},
    {"zlib header: says slowest", 9, WINDOW},
    {"several blocks: an empty stored block halfway", 6, WINDOW, .flush = Z_SYNC_FLUSH},
    {"several blocks: an empty fixed block halfway", 6, WINDOW, .flush = Z_PARTIAL_FLUSH},
    {"raw deflate: no zlib header or Adler-32", 6, -WINDOW},
    {"gzip: in place of zlib", 6, GZIP_WINDOW},
    {"preset dictionary: the header asks for one", 6, WINDOW, .dictionary = true},
};

/* One sprite whose stream is being varied. */
typedef struct {
    Forge *forge;
    Encoding encoding;
    Bytes content;
    Buffer stream;
} Subject;

static void compress_as(Subject *subject, Bytes content, const DeflateSettings *style)
{
    z_stream z = {};
    if (deflateInit2(&z, style->level, Z_DEFLATED, style->window_bits, MEMORY_LEVEL,
                     style->strategy) != Z_OK)
        memory_exhausted();
    if (style->dictionary)
        deflateSetDictionary(&z, (const Bytef *)"sprite", 6);
    subject->stream.size = 0;
    z.avail_out = (uInt)deflateBound(&z, content.size) + KIB; /* the bound leaves out flushes */
    z.next_out = buffer_room(&subject->stream, z.avail_out);
    z.next_in = content.data;
    z.avail_in = (uInt)(content.size / 2);
    deflate(&z, style->flush);
    z.avail_in += (uInt)(content.size - content.size / 2);
    deflate(&z, Z_FINISH);
    subject->stream.size = z.total_out;
    deflateEnd(&z);
}

/* Leaves a sound stream for the next mutation to start from. */
static void emit_stream(Subject *subject, const char *mutation)
{
    Forge *forge = subject->forge;
    Buffer payload = {};
    if (subject->encoding == ENCODING_INDEXED) {
        buffer_add_byte(&payload, (uint8_t)(forge->palette.size / 4 - 1));
        buffer_add(&payload, buffer_bytes(&forge->palette));
    }
    buffer_add(&payload, buffer_bytes(&subject->stream));
    forge_add_sprite(forge, forge->sprite.id, subject->encoding, buffer_bytes(&payload));
    forge_emit(forge, "%s (%s)", mutation, encoding_name(subject->encoding));
    buffer_free(&payload);
    compress_as(subject, subject->content, styles);
}

static void emit_with_method(Subject *subject, unsigned method, const char *mutation)
{
    subject->stream.data[0] = (uint8_t)method;
    subject->stream.data[1] = (uint8_t)(31 - (method << 8) % 31);
    emit_stream(subject, mutation);
}

static void damage_inside(Subject *subject)
{
    Buffer *stream = &subject->stream;
    stream->data[stream->size - 1] ^= 1;
    emit_stream(subject, "wrong Adler-32: one bit is flipped");
    stream->size -= ADLER_BYTES;
    emit_stream(subject, "no Adler-32: the stream ends before it");
    stream->size /= 2;
    emit_stream(subject, "zlib cut: halfway");
    stream->size = 0;
    emit_stream(subject, "zlib cut: no stream at all");
    stream->data[1] ^= 1;
    emit_stream(subject, "zlib header: its check bits are wrong");
    emit_with_method(subject, 0x77, "zlib header: method 7");
    emit_with_method(subject, 0x88, "zlib header: a window of 64 KiB");
    stream->data[2] |= 6;
    emit_stream(subject, "deflate block: the reserved type");
    buffer_add_byte(stream, 0);
    emit_stream(subject, "after the stream: one more byte");
    for (int i = 0; i < FLIPS; i++) {
        size_t at = 2 + forge_random(subject->forge, stream->size - 2 - ADLER_BYTES);
        stream->data[at] ^= (uint8_t)(1U << forge_random(subject->forge, 8));
        emit_stream(subject, phrase("deflate damage: a bit of byte %zu is flipped", at).text);
    }
    compress_as(subject, subject->content, &(DeflateSettings){.window_bits = WINDOW});
    stream->data[5] ^= 1;
    emit_stream(subject, "stored blocks: the two lengths disagree");
    compress_as(subject, subject->content, &(DeflateSettings){.window_bits = WINDOW});
    emit_with_method(subject, 0x08, "small window: 256 bytes");
}

static void damage_underneath(Subject *subject)
{
    size_t size = subject->content.size, row = size / subject->forge->sprite.height;
    const size_t sizes[] = {0, size - row, size - 1, size + 1, size + row, 256 * (size_t)KIB};
    Buffer content = {};
    buffer_add(&content, subject->content);
    buffer_fill(&content, 0, sizes[COUNT_OF(sizes) - 1]);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        compress_as(subject, bytes_head(buffer_bytes(&content), sizes[i]), styles);
        emit_stream(subject, phrase("under zlib: %zu bytes in place of %zu", sizes[i], size).text);
    }
    size_t colors = subject->forge->palette.size / 4;
    const size_t places[] = {0, size / 2, size - 1}, indices[] = {colors, UINT8_MAX, colors};
    for (size_t i = 0; subject->encoding == ENCODING_INDEXED && i < COUNT_OF(places); i++) {
        content.data[places[i]] = (uint8_t)indices[i];
        compress_as(subject, bytes_head(buffer_bytes(&content), size), styles);
        emit_stream(subject, phrase("index: pixel %zu has index %zu of %zu colours", places[i],
                                    indices[i], colors)
                                 .text);
        content.data[places[i]] = subject->content.data[places[i]];
    }
    buffer_free(&content);
}

static void vary_stream(Subject *subject)
{
    for (size_t i = 1; i < COUNT_OF(styles); i++) {
        compress_as(subject, subject->content, &styles[i]);
        emit_stream(subject, styles[i].mutation);
    }
    damage_inside(subject);
    damage_underneath(subject);
    buffer_free(&subject->stream);
}

void forge_zlib_forms(Forge *forge)
{
    vary_stream(&(Subject){forge, ENCODING_DEFLATE, buffer_bytes(&forge->rgba)});
    vary_stream(&(Subject){forge, ENCODING_INDEXED, buffer_bytes(&forge->plane)});
}
