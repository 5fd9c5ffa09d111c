/* The smallest lossless form of each sprite of one connection. */
#pragma once

#include "analyzer/picture/sprite.h"

typedef struct {
    bool best;     /* a longer search */
    bool no_swaps; /* the sprites share no connection, so each must stand alone */
    bool is_play;
    /* Called often, on the thread that called repack_sprites(), with a fraction from 0 to 1.
     * Returning false cancels. May be null. */
    bool (*progress)(void *context, double fraction);
    void *context;
} RepackOptions;

typedef struct {
    /* The whole definition to send in its place. It can be longer than the old one, as when it
     * carries a finer index plane for later swaps. */
    Buffer message;
    Bytes stream; /* the zlib stream in it, if repacking made one */
    Encoding encoding;
    uint32_t colors; /* 0 where they were not counted, as above REPACK_COUNTED_COLORS */
    int32_t source;  /* the id that a swap names, or -1 */
    bool kept;       /* `message` is the old one */
    char *reason;    /* "a recolouring of 1 'map'"; safe to print */
    char *advice;    /* what a change of art would save, or null; safe to print */
} Repacked;

enum {
    REPACK_COUNTED_COLORS = 512,
    /* Distinct pictures are decoded up to this many pixels, and so many more per payload byte. */
    REPACK_FREE_PIXELS = 1 << 27,
    REPACK_PIXELS_PER_BYTE = 16,
};

typedef struct {
    Repacked *sprites; /* one for each that was given */
    size_t count;
    uint64_t old_bytes, new_bytes;
    size_t unexamined; /* sprites kept as they were because a limit on work was reached */
} Repack;

/* `sprites` are in order of definition. They are only read, never retained or released, so this
 * may run on any thread. The result is the same on any number of cores. Returns false, with
 * nothing to free, if cancelled. */
bool repack_sprites(const Sprite *const *sprites, size_t count, const RepackOptions *options,
                    Repack *result);
void repack_free(Repack *result);
