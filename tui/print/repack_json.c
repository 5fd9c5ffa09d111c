#include "analyzer/report/report_json.h"
#include "tui/print/repack_report.h"

static void put_sizes(JsonWriter *json, uint64_t old_bytes, uint64_t new_bytes)
{
    json_put_count(json, "old_bytes", old_bytes);
    json_put_count(json, "new_bytes", new_bytes);
}

static void put_sprite(JsonWriter *json, const Sprite *old, const Repacked *new)
{
    json_open(json, nullptr, '{');
    json_put_count(json, "id", old->definition.id);
    json_put_bytes(json, "label", old->definition.label);
    json_put_count(json, "width", old->definition.width);
    json_put_count(json, "height", old->definition.height);
    put_sizes(json, old->wire_bytes, new->message.size);
    json_put_text(json, "old_encoding", encoding_name(old->definition.encoding));
    json_put_text(json, "new_encoding", encoding_name(new->encoding));
    if (new->source >= 0)
        json_put_integer(json, "source", new->source);
    else
        json_put_text(json, "source", nullptr);
    json_put_text(json, "reason", new->reason);
    json_put_text(json, "advice", new->advice);
    json_close(json, '}');
}

static void put_init(JsonWriter *json, const RepackedInit *init)
{
    json_open(json, nullptr, '{');
    json_put_text(json, "path", init->endpoint->path);
    json_put_flag(json, "sprites_off", init->endpoint->sprites_off);
    put_sizes(json, init->old_bytes, init->new_bytes);
    json_put_count(json, "zlib_bytes", init->zlib_bytes);
    json_put_count(json, "errors", init->old.errors);
    json_open(json, "sprites", '[');
    for (size_t i = 0; i < init->repack.count; i++)
        put_sprite(json, init->old.sprites.items[i], &init->repack.sprites[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void put_play(JsonWriter *json, const Play *play)
{
    PlayGroup total = {};
    json_open(json, "play", '{');
    json_open(json, "labels", '[');
    for (size_t i = 0; i < play->groups.count; i++) {
        const PlayGroup *group = table_at(&play->groups, i);
        json_open(json, nullptr, '{');
        if (group->label)
            json_put_bytes(json, "label", bytes_of(group->label, group->label_size));
        else
            json_put_text(json, "label", nullptr);
        json_put_count(json, "sprites", group->sprites);
        put_sizes(json, group->old_bytes, group->new_bytes);
        json_close(json, '}');
        total.sprites += group->sprites;
        total.old_bytes += group->old_bytes;
        total.new_bytes += group->new_bytes;
    }
    json_close(json, ']');
    json_put_count(json, "sprites", total.sprites);
    put_sizes(json, total.old_bytes, total.new_bytes);
    json_close(json, '}');
}

void repack_add_json(Buffer *out, const RepackResults *results)
{
    uint64_t old_bytes = 0, new_bytes = 0;
    FOR_EACH (init, results->inits) {
        old_bytes += init->old_bytes;
        new_bytes += init->new_bytes;
    }
    JsonWriter json = {.out = out, .indented_depth = 4};
    json_open(&json, nullptr, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    put_sizes(&json, old_bytes, new_bytes);
    json_put_flag(&json, "complete", results->complete);
    json_open(&json, "endpoints", '[');
    FOR_EACH (init, results->inits)
        put_init(&json, init);
    json_close(&json, ']');
    if (results->play)
        put_play(&json, results->play);
    json_close(&json, '}');
    buffer_add_byte(out, '\n');
}
