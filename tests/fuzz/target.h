/* The libFuzzer targets. One program holds them all, and --target=NAME picks one. */
#pragma once

#include "dissect/session/dissector.h"
#include "tests/support/talk.h"

typedef struct {
    const char *name;
    void (*run)(Bytes input);
    void (*seed)(); /* calls add_seed() */
} Target;

extern const Target target_capture, target_tcp, target_tls, target_websocket, target_http2,
    target_quic, target_http3, target_sprite, target_hytopia, target_documents, target_har,
    target_pasted, target_filter, target_snappy;

/* Stands for a target for each map format, and for "map", which detects the format. */
extern const Target target_map;

const char *target_name();
void add_seed(Bytes seed);

/* Calls `use` with the content of each file in the repository that matches. */
void for_each_file(const char *pattern, void (*use)(Bytes content));

/* Reads all that it is given, as the commands would, and aborts on a broken promise. The input's
 * size decides whether it takes runs. */
Sink checking_sink(Bytes input);
void check_map(const Map *map);
void require(bool promise);

/* Calls `use` with a few sessions: plain, compressed, fragmented, through a proxy, with bodies. */
void for_each_session(void (*use)(Talk *talk));

/* Several targets read their input as pieces: a byte that says what to do, a 16-bit length, and
 * that many bytes. Each piece is passed in a block of its own, for AddressSanitizer. */
Bytes make_piece(uint8_t control, Bytes bytes);
void for_each_piece(Bytes input, void (*use)(void *context, uint8_t control, Bytes bytes),
                    void *context);
