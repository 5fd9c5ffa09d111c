#include "dissect/map/tile_codes.h"

#include <ctype.h>

#include "dissect/base/limits.h"

struct TileCodes {
    Table codes; /* of KnownCode */
};

typedef struct {
    TileCode key;
} KnownCode;

/* Each code has a space on both sides. */
static const char *const game_codes[TILE_KIND_COUNT] = {
    [TILE_TERRAIN] = " BRDG FIRE FRST METR MIST MNTN NULL PIPE PIPR PIPS PLIN PLZM PLZP PZPS REEF"
                     " RIVR ROAD RSEA RUIN SEAS SHOA SHOAL SWMP WATER WTLD ",
    [TILE_UNIT] = " AAIR ACAR ACRT APCR ARTY ATNK BCRT BCTR BIKE BKBM BKBT BMBR BSHP CRUS DSYR DUST"
                  " FGTR FLRE GNBT HCTR INFT LNDR MDTK MECH MISS NTNK OOZM PRNR RCKT RECN SEAP SNIP"
                  " SPTK SPYP SRNR STLH SUBM TANK TCTR TNTK WRTK ZPLN ",
    [TILE_PROPERTY] =
        " APRT BASE BHCN BHLZ BHMC_E CITY CMTR HEAD HQTR LABS ORIG PORT QURY RDAR SILO"
        " SPRT STRH TAPT TSPT WALL ",
};

bool tile_codes_know(const TileCodes *codes, TileKind kind, const TileCode *code)
{
    if (codes)
        return table_find(&codes->codes, code) != nullptr;
    return strstr(game_codes[kind], phrase(" %s ", code->text).text) != nullptr;
}

bool tile_code_parse(Bytes text, TileCode *code)
{
    text = text_trim(text);
    *code = (TileCode){};
    if (!text.size || text.size >= TILE_CODE_SIZE)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte >= 0x80 ||
            !(isalnum(byte) || byte == '_' || (i > 0 && (byte == '-' || byte == '.'))))
            return false;
        code->text[i] = (char)(byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte);
    }
    return true;
}

bool tile_entry_parse(Bytes text, TileEntry *entry)
{
    Bytes index = text_trim(bytes_split(&text, ':'));
    Bytes code = bytes_split(&text, ':');
    return text_to_integer(index, &entry->index) && tile_code_parse(code, &entry->code) &&
           tile_code_parse(text, &entry->base);
}

Bytes tile_text_line(Bytes *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    Bytes line = bytes_head(*rest, size);
    *rest = bytes_skip(*rest, size);
    *rest = bytes_skip(*rest, bytes_start_with(*rest, LITERAL("\r\n")) ? 2 : 1);
    return text_trim(line);
}

static Bytes next_word(Bytes *line)
{
    size_t size = 0;
    while (size < line->size && !(line->data[size] && strchr(" \t,;", line->data[size])))
        size++;
    Bytes word = bytes_head(*line, size);
    *line = bytes_skip(*line, size + 1);
    return word;
}

static bool add_line(TileCodes *codes, Bytes line, size_t number, Phrase *error)
{
    TileEntry entry;
    line = bytes_split(&line, '#');
    if (tile_entry_parse(line, &entry)) {
        table_obtain(&codes->codes, &entry.code, nullptr);
        return true;
    }
    while (line.size) {
        Bytes word = next_word(&line);
        if (!word.size)
            continue;
        if (!tile_code_parse(word, &entry.code)) {
            *error = phrase("line %zu: %.80s is not a type code", number, text_quote(word).text);
            return false;
        }
        table_obtain(&codes->codes, &entry.code, nullptr);
    }
    return true;
}

TileCodes *tile_codes_parse(Bytes text, Phrase *error)
{
    TileCodes *codes = NEW(TileCodes);
    codes->codes = TABLE_OF(KnownCode);
    bool sound = true;
    text = text_skip_bom(text);
    *error = phrase("it lists no type code");
    for (size_t number = 1; sound && text.size; number++)
        sound = add_line(codes, tile_text_line(&text), number, error);
    if (sound && codes->codes.count)
        return codes;
    tile_codes_free(codes);
    return nullptr;
}

void tile_codes_free(TileCodes *codes)
{
    if (codes)
        table_clear(&codes->codes);
    free(codes);
}
