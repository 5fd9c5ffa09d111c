#include "tui/commands/validate_folder.h"

#include <errno.h>
#include <fts.h>

#include "analyzer/words/units.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    const Options *options;
    const char *file;
    Exit exit;
    bool seen[FINDING_COUNT];
    Error first; /* its worst finding, or why it is unreadable */
    int worst;
} FileVerdict;

static const char *verdict_choice(size_t index)
{
    static const char *const names[] = {"valid", "invalid", "unreadable", "incomplete", nullptr};
    return names[index];
}

static Value file(const Row *row)
{
    return text_value(((const FileVerdict *)row->item)->file);
}

static Value verdict(const Row *row)
{
    return text_value(verdict_choice(((const FileVerdict *)row->item)->exit));
}

static Value valid(const Row *row)
{
    return integer_value(((const FileVerdict *)row->item)->exit == EXIT_FINE);
}

static Value codes(const Row *row)
{
    const FileVerdict *own = row->item;
    row->scratch->size = 0;
    buffer_add_byte(row->scratch, '[');
    for (size_t code = 0; code < FINDING_COUNT; code++)
        if (own->seen[code])
            buffer_printf(row->scratch, "%s\"%s\"", row->scratch->size > 1 ? "," : "",
                          finding_kinds[code].code);
    buffer_add_byte(row->scratch, ']');
    return bytes_value(buffer_bytes(row->scratch));
}

static Value text(const Row *row)
{
    return text_value(((const FileVerdict *)row->item)->first.text);
}

static const Column columns[] = {
    {"verdict", KIND_TEXT, verdict, 10, .choice = verdict_choice},
    {"file", KIND_TEXT, file, 40},
    {"valid", KIND_FLAG, valid},
    {"codes", KIND_JSON, codes},
    {"text", KIND_TEXT, text, 28},
};

static const RowType verdict_rows = {"files", columns, COUNT_OF(columns)};

static void on_finding(void *context, const Finding *finding)
{
    FileVerdict *own = context;
    own->seen[finding->code] = true;
    if ((int)finding->severity > own->worst) {
        own->worst = (int)finding->severity;
        fail(&own->first, "%s: %s", finding_kinds[finding->code].code, finding->text);
    }
}

static void judge(FileVerdict *own, const char *path)
{
    InputOptions input = own->options->input;
    input.names = &path;
    Error error;
    Run *run = run_open(&input, (Sink){.context = own, .finding = on_finding}, &error);
    RunStatus status = run ? RUN_BUSY : RUN_FAILED;
    while (status == RUN_BUSY) {
        if (console_interrupted())
            run_stop(run);
        status = run_step(run, &error);
    }
    own->exit = status == RUN_DONE
                    ? exit_of_ruling(outcome_ruling(run_outcome(run), &own->options->rules))
                    : EXIT_UNUSABLE;
    if (status != RUN_DONE)
        own->first = error;
    run_free(run);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Hidden files are an editor's or git's, and the manifest is that of `fuzz --out`. */
static bool is_passed_over(const FTSENT *entry)
{
    return entry->fts_level > 0 &&
           (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "manifest.jsonl") == 0);
}

static void judge_all(const Options *options, const char *folder, RowOutput *output,
                      uint64_t counts[4])
{
    FTS *walk = memory_checked(fts_open((char *[]){(char *)folder, nullptr}, FTS_LOGICAL, by_name));
    for (FTSENT *entry; !console_interrupted() && (entry = fts_read(walk));) {
        bool unreadable = entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
                          entry->fts_info == FTS_ERR || entry->fts_info == FTS_SLNONE;
        if (is_passed_over(entry)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F || unreadable) {
            Bytes inside = bytes_skip(bytes_of_text(entry->fts_path), strlen(folder));
            FileVerdict own = {options,
                               (const char *)inside.data + bytes_start_with(inside, LITERAL("/")),
                               EXIT_UNUSABLE, .worst = -1};
            if (unreadable)
                fail(&own.first, "%s", strerror(entry->fts_errno ? entry->fts_errno : ENOENT));
            else
                judge(&own, entry->fts_path);
            counts[own.exit]++;
            row_output_add(output, &(Row){.item = &own});
            progress_show(own.file[0] ? text_quote(bytes_of_text(own.file)).text : "", -1);
        }
    }
    fts_close(walk);
}

Exit validate_folder(const Options *options, const char *folder)
{
    Error error;
    if (options->input.write_path)
        return refuse(&(Error){"-w does not go with a folder"});
    RowOutput *output = row_output_new(options, &verdict_rows, &error);
    if (!output)
        return refuse(&error);
    uint64_t counts[4] = {};
    judge_all(options, folder, output, counts);
    progress_clear();
    bool any =
        counts[EXIT_FINE] || counts[EXIT_FAULT] || counts[EXIT_UNUSABLE] || counts[EXIT_INCOMPLETE];
    row_output_finish(output, any);
    if (!any && !fail(&error, "the folder %s is empty", folder))
        return refuse(&error);
    for (size_t exit = 0; exit < COUNT_OF(counts) && options->format == FORMAT_TEXT; exit++)
        buffer_printf(console_out(), "%s %s%s", format_count(counts[exit]).text,
                      verdict_choice(exit), exit + 1 < COUNT_OF(counts) ? ", " : "\n");
    if (counts[EXIT_FAULT])
        return EXIT_FAULT;
    if (counts[EXIT_UNUSABLE])
        return EXIT_UNUSABLE;
    return counts[EXIT_INCOMPLETE] || console_interrupted() ? EXIT_INCOMPLETE : EXIT_FINE;
}
