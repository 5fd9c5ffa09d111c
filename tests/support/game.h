/* Sprite v1 messages and packets, from the arena. */
#pragma once

#include "dissect/records/message.h"
#include "tests/support/arena.h"

/* A 0x08 with any payload. */
Bytes game_sprite(int id, int width, int height, Encoding encoding, Bytes payload,
                  const char *label);

/* A sound 0x01 of random pixels. */
Bytes game_noise(int id, int width, int height, const char *label);

/* Sound payloads. */
Bytes game_snappy(Bytes rgba);
Bytes game_indexed(size_t colors, Bytes plane);
Bytes game_swap(int source, size_t colors);

/* Layer 0 and its viewport, and an object on it that shows sprite 1. */
Bytes game_layer();
Bytes game_object(int id, int x);

/* A whole init with all four encodings, which places object 1. */
Bytes game_init();

/* A random packet of play to follow that init, and one from its player. */
Bytes game_tick();
Bytes game_input();
