#include "analyzer/store/row_sources.h"

RowReader row_reader(const RowSource *source, const Store *store, Scope scope)
{
    return (RowReader){.source = source, .scope = scope, .packets = packet_reader(store)};
}

void row_reader_free(RowReader *reader)
{
    packet_reader_free(&reader->packets);
    label_cache_free(reader->labels);
    fact_cache_free(reader->facts);
    field_paths_free(&reader->field_paths);
    sprite_release(reader->sprite);
    buffer_free(&reader->scratch);
}

static const Store *store_of(const RowReader *reader)
{
    return reader->packets.store;
}

/* Connections */

static const RowType *connection_type()
{
    return &connection_rows;
}

static KeyRange connection_range(const RowReader *reader)
{
    return (KeyRange){0, store_of(reader)->connections.count};
}

static bool connection_covers(RowReader *reader, uint64_t key, uint64_t *end)
{
    *end = key + 1;
    return store_connection(store_of(reader), key) != nullptr;
}

static bool connection_load(RowReader *reader, uint64_t key, Row *row)
{
    const StoredConnection *stored = store_connection(store_of(reader), key);
    row->item = stored;
    row->connection = stored ? stored->connection : nullptr;
    return stored != nullptr;
}

static bool always_changes(const char *)
{
    return true;
}

const RowSource connection_source = {connection_type, connection_range, connection_covers,
                                     connection_load, always_changes,   .sparse = true,
                                     .cheap = true};

/* Packets */

static const RowType *packet_type()
{
    return &stored_packet_rows;
}

static KeyRange packet_range(const RowReader *reader)
{
    const Store *store = store_of(reader);
    const StoredConnection *stored = store_connection(store, reader->scope.connection);
    KeyRange range = {store->packets.first, store->packets.end};
    if (reader->scope.one_packet)
        range = (KeyRange){reader->scope.packet, reader->scope.packet + 1};
    else if (stored && stored->first_packet != NO_KEY)
        range = (KeyRange){stored->first_packet, stored->last_packet + 1};
    return (KeyRange){GREATER(range.first, store->packets.first),
                      GREATER(range.end, store->packets.first)};
}

static bool packet_covers(RowReader *reader, uint64_t key, uint64_t *end)
{
    *end = key + 1;
    return store_packet(store_of(reader), key)->connection == reader->scope.connection;
}

static void set_packet(Row *row, const PacketReader *packets)
{
    row->connection = packets->connection;
    row->packet = &packets->packet;
}

static bool packet_load(RowReader *reader, uint64_t key, Row *row)
{
    if (!packet_reader_load(&reader->packets, key))
        return false;
    set_packet(row, &reader->packets);
    row->item = &reader->packets;
    return true;
}

static uint64_t packet_itself(const Store *, uint64_t packet)
{
    return packet;
}

const RowSource packet_source = {packet_type, packet_range, packet_covers, packet_load,
                                 .first_from = packet_itself};

/* Messages */

static KeyRange message_range(const RowReader *reader)
{
    KeyRange packets = packet_range(reader);
    return (KeyRange){store_first_message(store_of(reader), packets.first),
                      store_first_message(store_of(reader), packets.end)};
}

static bool message_covers(RowReader *reader, uint64_t key, uint64_t *end)
{
    const Store *store = store_of(reader);
    reader->hint = store_packet_of(store, key, reader->hint);
    *end = store_first_message(store, reader->hint + 1);
    return store_packet(store, reader->hint)->connection == reader->scope.connection;
}

static bool message_load(RowReader *reader, uint64_t key, Row *row)
{
    row->message = packet_reader_message(&reader->packets, key);
    if (!row->message)
        return false;
    set_packet(row, &reader->packets);
    if (reader->wants_labels && message_places_object(row->message)) {
        if (!reader->labels)
            reader->labels = NEW(LabelCache);
        row->label = label_before(reader->labels, store_of(reader), row->connection->id,
                                  row->message->object.sprite, key);
    }
    return true;
}

const RowSource message_source = {
    message_rows, message_range, message_covers, message_load, .first_from = store_first_message,
    .cheap = true};

/* Sprites */

static Value column_could_be(const Row *row)
{
    const Definition *definition = row->item;
    return definition->could_be ? count_value(definition->could_be) : NO_VALUE;
}

static Value column_could_use(const Row *row)
{
    const Definition *definition = row->item;
    return definition->could_be ? text_value(encoding_name(definition->could_be_encoding))
                                : NO_VALUE;
}

static Value column_could_save(const Row *row)
{
    uint32_t size = row->message->size, could_be = ((const Definition *)row->item)->could_be;
    return could_be ? count_value(size - LESSER(size, could_be)) : NO_VALUE;
}

/* The columns of `sprites`, and what repacking would make of each. */
static const RowType *estimated_sprite_rows()
{
    static const Column estimates[] = {{"could_be", KIND_SIZE, column_could_be},
                                       {"could_use", KIND_TEXT, column_could_use},
                                       {"could_save", KIND_SIZE, column_could_save}};
    static RowType type;
    if (!type.columns) {
        size_t count = sprite_rows()->count + COUNT_OF(estimates);
        Column *columns = memory_zeroed(count, sizeof *columns);
        memcpy(columns, sprite_rows()->columns, sprite_rows()->count * sizeof *columns);
        memcpy(columns + sprite_rows()->count, estimates, sizeof estimates);
        type = (RowType){sprite_rows()->name, columns, count};
    }
    return &type;
}

static KeyRange sprite_range(const RowReader *reader)
{
    return (KeyRange){store_of(reader)->definitions.first, store_of(reader)->definitions.end};
}

static bool sprite_load(RowReader *reader, uint64_t key, Row *row)
{
    sprite_release(reader->sprite);
    reader->sprite = definition_sprite(&reader->packets, key);
    if (!reader->sprite)
        return false;
    if (!reader->facts)
        reader->facts = fact_cache_new((Brake){});
    const Definition *definition = store_definition(store_of(reader), key);
    row->item = definition;
    row->sprite = reader->sprite;
    row->facts = reader->facts;
    return message_load(reader, definition->message, row);
}

static bool is_estimate(const char *column)
{
    return bytes_start_with(bytes_of_text(column), LITERAL("could_"));
}

static uint64_t first_definition(const Store *store, uint64_t packet)
{
    uint64_t before = packet ? queue_search(&store->definitions, sizeof(Definition),
                                            offsetof(Definition, packet), packet - 1)
                             : NO_KEY;
    return before == NO_KEY ? store->definitions.first : before + 1;
}

const RowSource sprite_source = {estimated_sprite_rows, sprite_range, nullptr,
                                 sprite_load,           is_estimate,  first_definition};

/* Findings */

static const RowType *finding_type()
{
    return &finding_rows;
}

static KeyRange finding_range(const RowReader *reader)
{
    return (KeyRange){0, store_of(reader)->findings.count};
}

static bool finding_load(RowReader *reader, uint64_t key, Row *row)
{
    const StoredFinding *stored = &store_of(reader)->findings.items[key];
    row->item = stored;
    row->finding = &stored->finding;
    row->connection = stored->finding.connection;
    return true;
}

const RowSource finding_source = {finding_type, finding_range, nullptr, finding_load,
                                  .cheap = true};

/* Maps */

static const RowType *map_type()
{
    return &map_rows;
}

static KeyRange map_range(const RowReader *reader)
{
    return (KeyRange){0, store_of(reader)->maps.count};
}

static bool map_load(RowReader *reader, uint64_t key, Row *row)
{
    const StoredMap *stored = &store_of(reader)->maps.items[key];
    row->item = stored;
    row->map = stored->map;
    row->connection = stored->connection;
    row->packet = &stored->packet;
    return true;
}

const RowSource map_source = {map_type, map_range, nullptr, map_load};
