/* The type codes that a tile map's client knows. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/map/tiles.h"

/* Reads codes that spaces, commas or lines separate, or INDEX:TYPE:BASE lines. `#` starts a
 * comment. Returns null and says why if the text is no such list. */
TileCodes *tile_codes_parse(Bytes text, Phrase *error);
void tile_codes_free(TileCodes *codes);

/* Null stands for the game's own codes. */
bool tile_codes_know(const TileCodes *codes, TileKind kind, const TileCode *code);

/* Takes a code in either case and with spaces around it. */
bool tile_code_parse(Bytes text, TileCode *code);

typedef struct {
    int64_t index;
    TileCode code, base;
} TileEntry;

/* Takes a line that ends in LF, CRLF or CR, and trims it. */
Bytes tile_text_line(Bytes *rest);

/* Takes INDEX:TYPE:BASE. */
bool tile_entry_parse(Bytes text, TileEntry *entry);
