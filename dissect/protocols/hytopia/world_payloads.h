/* The payloads of Hytopia's messages about blocks. */
#pragma once

#include "dissect/map/map.h"
#include "dissect/protocols/hytopia/framing.h"

/* Each reads the rest of a payload that has `depth` arrays around it, and adds faults to `map`. */

/* Returns whether any chunk had cells. */
bool wire_read_chunks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *map);
void wire_read_blocks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *map);
void wire_read_block_types(Unpacker *unpacker, PackValue payload, unsigned depth, Map *map,
                           BlockNames **names);

/* Adds why the reading failed. */
void wire_fault_syntax(const Unpacker *unpacker, Map *map);

/* Whether a message starts as only Hytopia's do. It may be cut or damaged further on. */
bool wire_is_distinctive(Unpacker *unpacker, uint32_t id, PackValue payload);

/* These change a world that earlier payloads made, as its client does. */
void wire_edit_chunks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *world);
void wire_edit_blocks(Unpacker *unpacker, PackValue payload, unsigned depth, Map *world);
