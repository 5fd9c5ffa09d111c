/* Telling Sprite v1, its old layout and Bitscreen from each other and from other programs. */
#pragma once

#include "dissect/records/protocol.h"

/* Whether Bitworld's servers send sprites on this path. It is a hint and no more. */
bool sprite_path_is_known(Bytes path);

bool probe_sprite_v1(const Evidence *evidence);
bool probe_sprite_v0(const Evidence *evidence);
bool probe_bitscreen(const Evidence *evidence, bool (*frames)(const Packet *packet));
