#include "tui/print/field_text.h"

#include "analyzer/words/units.h"
#include "dissect/base/ranking.h"
#include "tui/print/grid.h"

enum {
    SCREEN_FIELDS = 5,
};

typedef struct {
    const FieldSum *field;
    Cost cost;
    size_t place;
} RankedField;

typedef struct {
    Ranking ranking;
    size_t count;
    uint64_t key_bytes, undefined_bytes, bytes;
} FieldSurvey;

static int by_field_cost(const void *left, const void *right, void *)
{
    const RankedField *a = left, *b = right;
    int order = cost_compare(a->cost, b->cost);
    return order ? order : ORDER(a->place, b->place);
}

static void survey_field(void *context, const FieldSum *field)
{
    FieldSurvey *survey = context;
    RankedField ranked = {field, field_own_cost(field), survey->count++};
    survey->key_bytes += field->key_bytes;
    survey->undefined_bytes += field->undefined_bytes;
    survey->bytes += ranked.cost.bytes;
    if (ranking_admits(&survey->ranking, &ranked))
        ranking_add(&survey->ranking, &ranked);
}

static void add_overheads(Buffer *out, Format format, const FieldSurvey *survey)
{
    Phrase undefined = {""};
    if (survey->undefined_bytes)
        undefined =
            phrase(", and undefined values %s (%s)", format_size(survey->undefined_bytes).text,
                   format_share(survey->undefined_bytes, survey->bytes).text);
    buffer_add_text(out, format == FORMAT_MARKDOWN ? "\n" : "");
    add_sentence(out, format, false, "Of all fields' bytes, keys take %s (%s)%s.",
                 format_size(survey->key_bytes).text,
                 format_share(survey->key_bytes, survey->bytes).text, undefined.text);
}

void add_fields_table(Buffer *out, Format format, const FieldSums *fields, const PathSummary *total,
                      size_t top)
{
    static const RankingRules rules = {sizeof(RankedField), by_field_cost};
    FieldSurvey survey = {{&rules, .most = top ? top : SCREEN_FIELDS}};
    field_sums_visit(fields, survey_field, &survey);
    ranking_settle(&survey.ranking);
    Grid grid = grid_with_sizes("fr", "COSTLIEST FIELDS|COUNT", total->compression);
    Buffer name = {};
    for (size_t i = 0; i < survey.ranking.count; i++, name.size = 0) {
        const RankedField *ranked = ranking_at(&survey.ranking, i);
        field_add_description(&name, ranked->field);
        grid_bytes(&grid, buffer_bytes(&name));
        grid_count(&grid, ranked->cost.count);
        grid_sizes(&grid, ranked->cost, path_sent_bytes(total), total->compression);
    }
    grid_finish(&grid, out, format);
    if (survey.count)
        add_overheads(out, format, &survey);
    buffer_free(&name);
    ranking_free(&survey.ranking);
}
