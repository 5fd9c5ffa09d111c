#include "tui/print/savings_text.h"

#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "tui/print/grid.h"

enum {
    USUAL_LABELS = 3,
    /* A change that saves less than one part in this many gets its row, and no advice. */
    ADVISED_PARTS = 200,
};

static const struct {
    const char *name, *advice;
} changes[SAVING_KINDS] = {
    [SAVING_DEFLATE] = {"permessage-deflate",
                        "Turn it on in the WebSocket server; browsers offer it already. It costs "
                        "the server CPU time and 270 kB a client."},
    [SAVING_ENCODE] =
        {"encode",
         "Send sprites as 'spritecap repack' shows. Clients must be new enough for 0x08."},
    [SAVING_CROP] = {"crop", "Cut off transparent margins. Clients need no change, but each "
                             "object's x and y must move with its origin."},
    [SAVING_NEVER_PLACED] = {"never-placed", "Define a sprite when it is first placed. Bots read "
                                             "some that never are, so check theirs first."},
    [SAVING_SAME_PIXELS] = {"same-pixels", "Place the sprite that the client already has. Its "
                                           "label then stands for both, which bots may notice."},
    [SAVING_UNCHANGED_OBJECTS] =
        {"unchanged-objects",
         "Send an object only when it changes. The server must remember what each client has."},
};

static void add_advice(Buffer *out, const Saving *saving, const Options *options)
{
    Buffer labels = {};
    for (size_t i = 0; i < LESSER(saving->label_count, options->top ? options->top : USUAL_LABELS);
         i++)
        buffer_printf(&labels, "%s%s %s", i ? ", " : " Most is in ",
                      text_quote(saving->labels[i].label).text,
                      format_size(saving->labels[i].bytes).text);
    add_sentence(out, options->format, true, "%s: %s%s%s", changes[saving->kind].name,
                 changes[saving->kind].advice, buffer_text(&labels), labels.size ? "." : "");
    buffer_free(&labels);
}

void savings_add_text(Buffer *out, const Savings *savings, const char *name, const Options *options)
{
    Saving ranked[SAVING_KINDS];
    size_t count = savings_rank(savings, ranked);
    add_sentence(out, options->format, false, "%s: the server sent %s on %s connection%s. %s", name,
                 format_size(savings->bytes).text, format_count(savings->connections).text,
                 plural(savings->connections),
                 count ? "Each change is measured alone, so they do not add up."
                       : "No change that spritecap measures would save any of it.");
    Grid grid = grid_new("lrll", "CHANGE|SAVES|SHARE|MEASURED ON");
    for (const Saving *saving = ranked; saving < ranked + count; saving++) {
        grid_cell(&grid, "%s", changes[saving->kind].name);
        grid_size(&grid, saving->bytes);
        grid_share(&grid, saving->bytes, savings->bytes);
        grid_cell(&grid, "%s", saving->is_sampled ? "a sample" : "all");
    }
    grid_finish(&grid, out, options->format);
    for (size_t i = 0; i < count && ranked[i].bytes * ADVISED_PARTS >= savings->bytes; i++) {
        buffer_add_text(out, i ? "" : "\n");
        add_advice(out, &ranked[i], options);
    }
}

static void put_saving(JsonWriter *json, const Saving *saving)
{
    json_open(json, nullptr, '{');
    json_put_text(json, "change", changes[saving->kind].name);
    json_put_count(json, "saved_bytes", saving->bytes);
    json_put_flag(json, "sampled", saving->is_sampled);
    json_put_text(json, "advice", changes[saving->kind].advice);
    json_open(json, "labels", '[');
    for (size_t i = 0; i < saving->label_count; i++) {
        json_open(json, nullptr, '{');
        json_put_bytes(json, "label", saving->labels[i].label);
        json_put_count(json, "saved_bytes", saving->labels[i].bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void savings_add_json(Buffer *out, const Savings *savings, bool is_complete)
{
    Saving ranked[SAVING_KINDS];
    JsonWriter json = {.out = out, .indented_depth = 4};
    json_open(&json, nullptr, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_put_count(&json, "bytes", savings->bytes);
    json_put_flag(&json, "complete", is_complete);
    json_open(&json, "savings", '[');
    for (size_t i = 0, count = savings_rank(savings, ranked); i < count; i++)
        put_saving(&json, &ranked[i]);
    json_close(&json, ']');
    json_close(&json, '}');
    buffer_add_byte(out, '\n');
}
