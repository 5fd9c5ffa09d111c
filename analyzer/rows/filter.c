/*   any  = all { "||" all }
 *   all  = one { "&&" one }
 *   one  = "!" one | "(" any ")" | COLUMN [ OPERATOR VALUE ]
 */
#include "analyzer/rows/filter.h"

#include <ctype.h>

#include "analyzer/words/glob.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"

enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4,
};

struct Filter {
    enum {
        ANY,
        ALL,
        NOT,
        IS_SET,
        IS_NULL,
        COMPARE
    } kind;
    Filter *first, *next; /* its children, and its next sibling */
    const Column *column;
    unsigned accepted; /* of BELOW, EQUAL and ABOVE */
    Value value;
    char *text;
};

typedef struct {
    const char *text, *at;
    const RowType *type;
    unsigned depth;
    Error *error;
} FilterParser;

void filter_free(Filter *filter)
{
    for (Filter *next; filter; filter = next) {
        next = filter->next;
        filter_free(filter->first);
        free(filter->text);
        free(filter);
    }
}

/* Adds the expression to the error, with a mark under `place`. */
static Filter *point_at(const FilterParser *parser, const char *place, Filter *abandoned)
{
    const char *start = place - parser->text > 60 ? place - 40 : parser->text;
    Buffer line = {};
    text_escape(&line, bytes_of(start, (size_t)(place - start)));
    int indent = 0;
    for (size_t i = 0; i < line.size; i++)
        indent += (line.data[i] & 0xc0) != 0x80;
    text_escape(&line, bytes_head(bytes_of_text(place), 40));
    fail(parser->error, "%.800s\n  %s\n  %*s^", parser->error->text, buffer_text(&line), indent,
         "");
    buffer_free(&line);
    filter_free(abandoned);
    return nullptr;
}

static void skip_spaces(FilterParser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool take(FilterParser *parser, const char *token)
{
    skip_spaces(parser);
    size_t size = strlen(token);
    if (strncmp(parser->at, token, size) != 0)
        return false;
    if (isalpha((unsigned char)*token) &&
        (isalnum((unsigned char)parser->at[size]) || parser->at[size] == '_'))
        return false;
    parser->at += size;
    return true;
}

/* Backslashes stay in, for the glob to read. */
static bool read_word(FilterParser *parser, Bytes *word, bool *quoted)
{
    const char *start = parser->at, *end = start + strcspn(start, " \t\r\n()&|");
    *quoted = *start == '"' || *start == '\'';
    if (bytes_start_with(bytes_of_text(start), LITERAL("\xe2\x80")))
        return fail(parser->error, "expected a value; quotes must be straight ones, \" or '");
    if (*quoted) {
        for (end = start + 1; *end && *end != *start;)
            end += *end == '\\' && end[1] ? 2 : 1;
        if (!*end)
            return fail(parser->error, "this quote is not closed");
    }
    *word = bytes_of(start + *quoted, (size_t)(end - start) - *quoted);
    parser->at = end + *quoted;
    return *quoted || word->size || fail(parser->error, "expected a value");
}

static bool check_choice(const Column *column, Bytes pattern, Error *error)
{
    for (size_t i = 0; column->choice(i); i++)
        if (glob_matches(pattern, bytes_of_text(column->choice(i))))
            return true;
    fail(error, "%s is never %s; it can be", column->name, text_quote(pattern).text);
    for (size_t i = 0; column->choice(i); i++)
        fail(error, "%s%s %s", error->text, i ? "," : "", column->choice(i));
    return false;
}

static bool parse_number(ValueKind kind, const char *text, Value *value)
{
    char *unit;
    double real = strtod(text, &unit);
    bool is_real = unit != text && real > -9e9 && real < 9e9;
    uint64_t size = 0;
    if (kind == KIND_RATIO) {
        value->real = real;
        return is_real && (!*unit || strcmp(unit, "x") == 0);
    }
    if (kind == KIND_TIME)
        return parse_duration(text, &value->integer);
    if (kind == KIND_FLAG) {
        value->integer =
            strcmp(text, "true") == 0 || strcmp(text, "yes") == 0 || strcmp(text, "1") == 0;
        return value->integer || strcmp(text, "false") == 0 || strcmp(text, "no") == 0 ||
               strcmp(text, "0") == 0;
    }
    value->integer = strtoll(text, &unit, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (unit != text && !*unit)
        return true;
    bool is_size = kind != KIND_NUMBER && parse_size(bytes_of_text(text), &size);
    value->integer = (int64_t)size;
    return is_size;
}

static bool read_value(FilterParser *parser, Filter *filter)
{
    static const char *const expected[] = {
        [KIND_NUMBER] = "a whole number",
        [KIND_COUNT] = "a whole number",
        [KIND_SIZE] = "a size such as 512, 10kB or 1MiB",
        [KIND_RATIO] = "a number such as 2.5",
        [KIND_TIME] = "seconds such as 1.5, or 40ms",
        [KIND_FLAG] = "true or false",
    };
    const Column *column = filter->column;
    Bytes word = NO_BYTES;
    bool quoted;
    if (!read_word(parser, &word, &quoted))
        return false;
    filter->text = memory_copy(word);
    filter->value = bytes_value(bytes_of_text(filter->text));
    if (!quoted && bytes_is(word, "null")) {
        filter->kind = IS_NULL;
        return filter->accepted == EQUAL || filter->accepted == (BELOW | ABOVE) ||
               fail(parser->error, "null goes only with == and !=");
    }
    if (kind_is_text(column->kind))
        return !column->choice || check_choice(column, word, parser->error);
    return parse_number(column->kind, filter->text, &filter->value) ||
           fail(parser->error, "%s takes %s", column->name, expected[column->kind]);
}

static Filter *parse_test(FilterParser *parser)
{
    static const struct {
        const char *token;
        unsigned accepted;
    } operators[] = {{"==", EQUAL},         {"=~", EQUAL},         {"!=", BELOW | ABOVE},
                     {"!~", BELOW | ABOVE}, {"<=", BELOW | EQUAL}, {">=", ABOVE | EQUAL},
                     {"<", BELOW},          {">", ABOVE},          {"=", EQUAL},
                     {"~", EQUAL}};
    const char *start = parser->at;
    while (isalnum((unsigned char)*parser->at) || *parser->at == '_')
        parser->at++;
    Filter *filter = NEW(Filter);
    *filter =
        (Filter){.kind = IS_SET,
                 .column = column_find(parser->type, bytes_of(start, (size_t)(parser->at - start)),
                                       parser->error)};
    if (start == parser->at)
        fail(parser->error, "expected a column:%s", strchr(parser->error->text, ';') + 1);
    if (!filter->column)
        return point_at(parser, start, filter);
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (!take(parser, operators[i].token))
            continue;
        filter->kind = COMPARE;
        filter->accepted = operators[i].accepted;
        skip_spaces(parser);
        start = parser->at;
        return read_value(parser, filter) ? filter : point_at(parser, start, filter);
    }
    return filter;
}

static Filter *parse_list(FilterParser *parser, bool any);

static Filter *parse_one(FilterParser *parser);

static Filter *parse_negation(FilterParser *parser)
{
    Filter *inner = parse_one(parser), *negation = inner ? NEW(Filter) : nullptr;
    if (negation)
        *negation = (Filter){.kind = NOT, .first = inner};
    return negation;
}

static Filter *parse_group(FilterParser *parser)
{
    Filter *inner = parse_list(parser, true);
    if (!inner || take(parser, ")"))
        return inner;
    fail(parser->error, "expected &&, || or )");
    return point_at(parser, parser->at, inner);
}

static Filter *parse_one(FilterParser *parser)
{
    bool negated = take(parser, "!") || take(parser, "not");
    if (!negated && !take(parser, "("))
        return parse_test(parser);
    if (parser->depth == LIMIT_NESTING) {
        fail(parser->error, "nested more than %d deep", LIMIT_NESTING);
        return point_at(parser, parser->at, nullptr);
    }
    parser->depth++;
    Filter *filter = negated ? parse_negation(parser) : parse_group(parser);
    parser->depth--;
    return filter;
}

static Filter *parse_list(FilterParser *parser, bool any)
{
    Filter *list = NEW(Filter), **end = &list->first;
    list->kind = any ? ANY : ALL;
    do {
        *end = any ? parse_list(parser, false) : parse_one(parser);
        if (!*end) {
            filter_free(list);
            return nullptr;
        }
        end = &(*end)->next;
    } while (take(parser, any ? "||" : "&&") || take(parser, any ? "or" : "and"));
    return list;
}

Filter *filter_parse(const char *text, const RowType *type, Error *error)
{
    FilterParser parser = {text, text, type, 0, error};
    Filter *filter = parse_list(&parser, true);
    if (!filter || !*parser.at)
        return filter;
    fail(error, "expected && or ||; put a value with spaces in quotes, and write a size as 10kB");
    return point_at(&parser, parser.at, filter);
}

static bool passes_test(const Filter *filter, const Row *row)
{
    ValueKind kind = filter->column->kind;
    Value value = column_value(filter->column, row);
    if (filter->kind == IS_NULL)
        return is_present(value) != (filter->accepted == EQUAL);
    if (!is_present(value) || filter->kind == IS_SET)
        return is_present(value) && (kind != KIND_FLAG || value.integer);
    if (kind_is_text(kind) && (filter->accepted == EQUAL || filter->accepted == (BELOW | ABOVE)))
        return glob_matches(filter->value.text, value.text) == (filter->accepted == EQUAL);
    int order = value_compare(kind, value, filter->value);
    if (order == 0)
        return filter->accepted & EQUAL;
    return filter->accepted & (order < 0 ? BELOW : ABOVE);
}

bool filter_matches(const Filter *filter, const Row *row)
{
    if (!filter || filter->column)
        return !filter || passes_test(filter, row);
    if (filter->kind == NOT)
        return !filter_matches(filter->first, row);
    bool decisive = filter->kind == ANY;
    for (const Filter *child = filter->first; child; child = child->next)
        if (filter_matches(child, row) == decisive)
            return decisive;
    return !decisive;
}

bool filter_uses(const Filter *filter, const char *column)
{
    for (; filter; filter = filter->next)
        if (filter->column ? strcmp(filter->column->name, column) == 0
                           : filter_uses(filter->first, column))
            return true;
    return false;
}
