#include "tui/print/fuzz_report.h"

#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/print/grid.h"

enum {
    RULE_WIDTH = 32,
    DETAIL_INDENT = 4,
};

typedef struct {
    size_t valid, by_rule[FINDING_COUNT + 1];
} Census;

static Census census_of(const Batch *batch)
{
    Census census = {};
    FOR_EACH (mutant, batch->mutants) {
        census.valid += mutant->valid;
        census.by_rule[mutant_rule(mutant)]++;
    }
    return census;
}

Phrase fuzz_file_name(const Batch *batch, size_t index)
{
    return phrase("%06zu.%s", index + 1, batch->extension);
}

Phrase fuzz_picture_name(const Batch *batch, const Disagreement *group)
{
    bool has_picture = group->dispute == DISPUTE_WRONG_PIXELS &&
                       group->response.wrong_at < batch->mutants.items[group->smallest].crcs.count;
    return has_picture ? phrase("%06zu.png", group->smallest + 1) : (Phrase){""};
}

static void put_label(JsonWriter *json, const Mutant *mutant)
{
    json_put_flag(json, "valid", mutant->valid);
    json_open(json, "codes", '[');
    for (size_t i = 0; i < mutant->code_count; i++)
        json_put_text(json, nullptr, finding_kinds[mutant->codes[i]].code);
    json_close(json, ']');
    json_put_text(json, "mutation", mutant->mutation);
}

void fuzz_add_manifest_line(Buffer *out, const Batch *batch, size_t index)
{
    JsonWriter json = {.out = out};
    json_open(&json, nullptr, '{');
    json_put_text(&json, "file", fuzz_file_name(batch, index).text);
    const Mutant *mutant = &batch->mutants.items[index];
    put_label(&json, mutant);
    if (batch->has_pixels && mutant->valid) {
        json_open(&json, "rgba_crc32", '[');
        FOR_EACH (crc, mutant->crcs)
            json_put_count(&json, nullptr, *crc);
        json_close(&json, ']');
    }
    json_close(&json, '}');
    buffer_add_byte(out, '\n');
}

static void add_census(Buffer *out, const Census *census)
{
    buffer_printf(out, "\n  %-*s %-8s %8s\n", RULE_WIDTH, "rule", "severity", "mutants");
    for (FindingCode rule = 0; rule <= FINDING_NONE; rule++) {
        bool clean = rule == FINDING_NONE;
        if (census->by_rule[rule])
            buffer_printf(out, "  %-*s %-8s %8s\n", RULE_WIDTH,
                          clean ? "no finding" : finding_kinds[rule].code,
                          clean ? "" : severity_name(finding_kinds[rule].severity),
                          format_count(census->by_rule[rule]).text);
    }
}

static void add_disagreement(Buffer *out, const Fuzzing *fuzzing, const Disagreement *group)
{
    const Mutant *mutant = &fuzzing->batch.mutants.items[group->smallest];
    buffer_printf(out, "  %s%s (%s mutant%s)\n%*s", group->rule.text,
                  group->is_adler ? ", in the Adler-32 alone" : "", format_count(group->count).text,
                  plural(group->count), DETAIL_INDENT, "");
    Buffer detail = {};
    buffer_add_text(&detail, mutant->mutation);
    if (response_words(group->response).text[0])
        buffer_printf(&detail, "; %s", response_words(group->response).text);
    add_wrapped(out, buffer_bytes(&detail), DETAIL_INDENT, PAGE_WIDTH);
    buffer_fill(out, ' ', DETAIL_INDENT);
    text_escape(out, buffer_bytes(&fuzzing->folder));
    buffer_printf(out, "/%s (%s)\n", fuzz_file_name(&fuzzing->batch, group->smallest).text,
                  format_size(mutant->bytes.size).text);
    Phrase picture = fuzz_picture_name(&fuzzing->batch, group);
    if (picture.text[0])
        buffer_printf(out, "%*sThe right picture is beside it, in %s\n", DETAIL_INDENT, "",
                      picture.text);
    buffer_free(&detail);
}

static void add_disagreements(Buffer *out, const Fuzzing *fuzzing)
{
    static const char *const headings[] = {"Crashes", "Hangs", "Gives wrong pixels",
                                           "Accepts malformed input", "Rejects valid input"};
    Dispute last = DISPUTE_NONE;
    size_t mutants = 0;
    FOR_EACH (group, fuzzing->disagreements) {
        if (group->dispute != last)
            buffer_printf(out, "\n%s\n", headings[group->dispute]);
        last = group->dispute;
        mutants += group->count;
        add_disagreement(out, fuzzing, group);
    }
    if (fuzzing->tried == TRIED_SERVER && mutants)
        buffer_printf(
            out, "\nThe server stopped answering after mutant %s, so the rest were not sent.\n",
            format_count(fuzzing->sent).text);
    else if (fuzzing->tried == TRIED_SERVER)
        buffer_add_text(out, "The server still answered after every one.\n");
    else if (mutants)
        buffer_printf(
            out,
            "\nThe decoder went wrong on %s of them. Each file is the smallest of its group.\n",
            format_count(mutants).text);
    else
        buffer_add_text(out, "The decoder agrees on every one.\n");
    if (fuzzing->batch.has_pixels && !fuzzing->compared_pixels)
        buffer_add_text(out, "Pixels were not compared; --pixels does that.\n");
}

void fuzz_add_text(Buffer *out, const Fuzzing *fuzzing)
{
    const Batch *batch = &fuzzing->batch;
    Census census = census_of(batch);
    size_t count = batch->mutants.count;
    buffer_printf(out, "%s mutant%s of %s (seed %u): %s malformed, %s valid\n",
                  format_count(count).text, plural(count), batch->target, fuzzing->seed,
                  format_count(count - census.valid).text, format_count(census.valid).text);
    if (fuzzing->tried) {
        add_disagreements(out, fuzzing);
        return;
    }
    add_census(out, &census);
    buffer_add_text(out, "\nTheir labels are in ");
    text_escape(out, buffer_bytes(&fuzzing->folder));
    buffer_add_text(out, "/manifest.jsonl\n");
}

static void put_disagreement(JsonWriter *json, const Fuzzing *fuzzing, const Disagreement *group)
{
    const Mutant *mutant = &fuzzing->batch.mutants.items[group->smallest];
    Buffer path = {};
    buffer_add(&path, buffer_bytes(&fuzzing->folder));
    buffer_printf(&path, "/%s", fuzz_file_name(&fuzzing->batch, group->smallest).text);
    json_open(json, nullptr, '{');
    json_put_text(json, "kind", dispute_name(group->dispute));
    json_put_text(json, "rule", group->rule.text);
    if (group->is_adler)
        json_put_text(json, "part", "Adler-32");
    json_put_count(json, "mutants", group->count);
    json_put_bytes(json, "file", buffer_bytes(&path));
    json_put_count(json, "bytes", mutant->bytes.size);
    put_label(json, mutant);
    json_put_text(json, "response", response_words(group->response).text);
    Phrase picture = fuzz_picture_name(&fuzzing->batch, group);
    path.size = fuzzing->folder.size;
    buffer_printf(&path, "/%s", picture.text);
    if (picture.text[0])
        json_put_bytes(json, "picture", buffer_bytes(&path));
    json_close(json, '}');
    buffer_free(&path);
}

void fuzz_add_json(Buffer *out, const Fuzzing *fuzzing)
{
    const Batch *batch = &fuzzing->batch;
    Census census = census_of(batch);
    JsonWriter json = {.out = out, .indented_depth = 2};
    json_open(&json, nullptr, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_put_text(&json, "target", batch->target);
    json_put_count(&json, "seed", fuzzing->seed);
    json_put_count(&json, "mutants", batch->mutants.count);
    json_put_count(&json, "valid", census.valid);
    json_open(&json, "rules", '{');
    for (FindingCode rule = 0; rule < FINDING_NONE; rule++)
        if (census.by_rule[rule])
            json_put_count(&json, finding_kinds[rule].code, census.by_rule[rule]);
    json_close(&json, '}');
    if (fuzzing->tried == TRIED_SERVER)
        json_put_count(&json, "sent", fuzzing->sent);
    if (fuzzing->tried) {
        json_put_flag(&json, "pixels_compared", fuzzing->compared_pixels);
        json_open(&json, "disagreements", '[');
        FOR_EACH (group, fuzzing->disagreements)
            put_disagreement(&json, fuzzing, group);
        json_close(&json, ']');
    }
    json_close(&json, '}');
    buffer_add_byte(out, '\n');
}
