/* The rows of `messages` and `sprites`: what every message has, around the protocols' own columns.
 */
#include <pthread.h>

#include "analyzer/rows/columns.h"
#include "dissect/base/text.h"
#include "dissect/records/protocol.h"

static Value offset(const Row *row)
{
    return integer_value(row->message->offset);
}

static Value type(const Row *row)
{
    return text_value(row->message->type->name);
}

static Value wire_bytes(const Row *row)
{
    return integer_value(row->message->size);
}

static Value colors(const Row *row)
{
    PixelFacts facts;
    if (!row->sprite || !pixel_facts(row->facts, row->sprite, &facts))
        return NO_VALUE;
    return integer_value(facts.colors);
}

static Value rgba_crc32(const Row *row)
{
    PixelFacts facts;
    if (!row->sprite || !pixel_facts(row->facts, row->sprite, &facts))
        return NO_VALUE;
    return integer_value(facts.crc32);
}

static Value sprite_label(const Row *row)
{
    if (message_defines_sprite(row->message))
        return bytes_value(row->message->sprite.label);
    if (message_places_object(row->message) && row->label.data)
        return bytes_value(row->label);
    return NO_VALUE;
}

static Value sent_bytes(const Row *row)
{
    return count_value(packet_sent_share(row->packet, row->message->size));
}

static Value compression(const Row *row)
{
    return text_value(compression_name(row->packet->compression));
}

static Value name(const Row *row)
{
    return row->packet->name && row->message->type->set->has_names
               ? bytes_value(row->packet->name->text)
               : NO_VALUE;
}

static Value fields(const Row *row)
{
    Bytes paths = field_paths_of(row->field_paths, row->connection, row->packet, row->message);
    return paths.size ? bytes_value(paths) : NO_VALUE;
}

static Value summary(const Row *row)
{
    Buffer *out = row->scratch;
    out->size = 0;
    if (is_present(name(row))) {
        buffer_add(out, row->packet->name->text);
        buffer_add_byte(out, ' ');
    }
    if (row->packet->compression) {
        add_named_number(out, "(", sent_bytes(row).integer);
        buffer_printf(out, " B as sent, by %s) ", compression_name(row->packet->compression));
    }
    if (out->size == 0) {
        message_summarize(out, row->message, row->label);
        return bytes_value(buffer_bytes(out));
    }
    Buffer own = {};
    message_summarize(&own, row->message, row->label);
    buffer_add(out, buffer_bytes(&own));
    buffer_free(&own);
    return bytes_value(text_trim(buffer_bytes(out)));
}

static const Column leading_columns[] = {
    {"conn", KIND_NUMBER, column_conn, 4, .always = true},
    {"time", KIND_TIME, column_time, 7, .always = true},
    {"frame", KIND_NUMBER, column_frame, .always = true},
    {"packet", KIND_NUMBER, column_packet, 6, .always = true},
    {"from", KIND_TEXT, column_from, 6, .choice = direction_choice},
    {"offset", KIND_NUMBER, offset},
    {"type", KIND_TEXT, type, 21, .choice = message_type_choice},
    {"wire_bytes", KIND_SIZE, wire_bytes, 10},
    {"init", KIND_FLAG, column_init},
};

static const Column trailing_columns[] = {
    {"sprite_label", KIND_TEXT, sprite_label},
    {"datagram", KIND_FLAG, column_datagram},
    {"sent_bytes", KIND_SIZE, sent_bytes},
    {"compression", KIND_TEXT, compression},
    {"name", KIND_TEXT, name},
    {"fields", KIND_TEXT, fields, .text_only = true},
    {"path", KIND_TEXT, column_path, .text_only = true},
    {"summary", KIND_TEXT, summary, 20, .text_only = true},
};

/* Those without a getter are completed from the column of `messages` that has their name. */
static Column sprite_columns[] = {
    {"conn", KIND_NUMBER, column_conn, 4},
    {"time", KIND_TIME, column_time},
    {"packet", KIND_NUMBER, column_packet, 6},
    {"offset", KIND_NUMBER, offset},
    {"init", KIND_FLAG, column_init},
    {"id", .width = 5},
    {"width", .width = 5},
    {"height", .width = 6},
    {"encoding", .width = 12},
    {"source"},
    {"wire_bytes", KIND_SIZE, wire_bytes, 10},
    {"raw_bytes"},
    {"ratio", .width = 7, .always = true},
    {"colors", KIND_COUNT, colors, 6, .always = true, .unsummed = true},
    {"rgba_crc32", KIND_NUMBER, rgba_crc32, .always = true},
    {"label", .width = 10},
    {"path", KIND_TEXT, column_path, .text_only = true},
};

static RowType messages = {"messages"};
static const RowType sprites = {"sprites", sprite_columns, COUNT_OF(sprite_columns)};
static pthread_once_t built = PTHREAD_ONCE_INIT;

typedef ARRAY(Column) Columns;

static const ColumnPart *gather_parts(const MessageColumn *like)
{
    ARRAY(ColumnPart) parts = {};
    const MessageSet *set;
    for (size_t i = 0; (set = message_set_at(i)); i++) {
        for (const MessageColumn *own = set->columns; own < set->columns + set->column_count;
             own++) {
            if (strcmp(own->name, like->name) != 0)
                continue;
            assert(own->kind == like->kind);
            PUSH(parts, (ColumnPart){set, own->get});
        }
    }
    PUSH(parts, (ColumnPart){});
    return parts.items;
}

static void add_unless_there(Columns *columns, const MessageColumn *own)
{
    FOR_EACH (column, *columns)
        if (strcmp(column->name, own->name) == 0)
            return;
    PUSH(*columns, (Column){own->name, own->kind, .unsummed = own->unsummed, .choice = own->choice,
                            .parts = gather_parts(own)});
}

static void build_messages()
{
    Columns columns = {};
    for (size_t i = 0; i < COUNT_OF(leading_columns); i++)
        PUSH(columns, leading_columns[i]);
    const MessageSet *set;
    for (size_t i = 0; (set = message_set_at(i)); i++)
        for (size_t own = 0; own < set->column_count; own++)
            add_unless_there(&columns, &set->columns[own]);
    for (size_t i = 0; i < COUNT_OF(trailing_columns); i++)
        PUSH(columns, trailing_columns[i]);
    messages.columns = columns.items;
    messages.count = columns.count;
}

static void build()
{
    build_messages();
    for (Column *column = sprite_columns; column < sprite_columns + sprites.count; column++) {
        if (column->get)
            continue;
        const Column *own = column_find(&messages, bytes_of_text(column->name), nullptr);
        column->kind = own->kind;
        column->choice = own->choice;
        column->parts = own->parts;
    }
}

const RowType *message_rows()
{
    pthread_once(&built, build);
    return &messages;
}

const RowType *sprite_rows()
{
    pthread_once(&built, build);
    return &sprites;
}
