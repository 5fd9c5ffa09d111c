#include "dissect/map/cwt/tile_table.h"

#include <inttypes.h>

#include "dissect/base/limits.h"

void tiles_free(Tiles *tiles)
{
    free(tiles->grid);
    free(tiles->units.items);
    free(tiles->properties.items);
    table_clear(&tiles->types);
}

static void find_fallback(TileTable *table, TileType *type)
{
    TileKind kind = type->key.kind;
    type->known = tile_codes_know(table->client, kind, &type->key.code);
    if (type->known) {
        type->drawn = type->key.code;
        return;
    }
    if (type->base.text[0] && tile_codes_know(table->client, kind, &type->base))
        type->drawn = type->base;
    else if (kind != TILE_UNIT)
        type->drawn = (TileCode){"PLIN"};
    map_fault(table->map, FINDING_MAP_UNKNOWN_TYPE, "the client lacks %s, and %s%s",
              type->key.code.text, type->drawn.text[0] ? "draws " : "leaves such units out",
              type->drawn.text);
}

uint16_t tile_table_type(TileTable *table, TileKind kind, const TileCode *code,
                         const TileCode *base)
{
    Table *types = &table->tiles->types;
    TileKey key = {*code, kind};
    if (types->count == LIMIT_TILE_CODES && !table_find(types, &key)) {
        map_fault(table->map, FINDING_LIMIT_MAP, "more than %d different type codes",
                  LIMIT_TILE_CODES);
        return NO_TILE_TYPE;
    }
    bool added;
    TileType *type = table_obtain(types, &key, &added);
    if (added) {
        type->index = -1;
        type->base = base ? *base : (TileCode){};
        find_fallback(table, type);
    }
    return (uint16_t)table_index_of(types, type);
}

uint16_t tile_table_add(TileTable *table, TileKind kind, const TileEntry *entry, const char *where)
{
    if (entry->index < 0 || entry->index >= TILE_TABLE_ENTRIES) {
        map_fault(table->map, FINDING_MAP_INDEX_OUT_OF_RANGE,
                  "%s has index %" PRId64 ", and a table's go from 0 to 255", where, entry->index);
        return NO_TILE_TYPE;
    }
    table->tiles->entries++;
    if (table->by_index[entry->index]) {
        map_fault(table->map, FINDING_MAP_DUPLICATE_TYPE,
                  "%s has index %" PRId64 " again, and the first entry counts", where,
                  entry->index);
        return NO_TILE_TYPE;
    }
    uint16_t number = tile_table_type(table, kind, &entry->code, &entry->base);
    if (number == NO_TILE_TYPE)
        return number;
    TileType *type = tile_table_at(table, number);
    if (type->index >= 0)
        map_fault(table->map, FINDING_MAP_DUPLICATE_TYPE,
                  "%s has type %s again, and the first entry counts", where, entry->code.text);
    else
        type->index = (int32_t)entry->index;
    table->by_index[entry->index] = number + 1;
    return number;
}
