#include "analyzer/rows/row_groups.h"

#include "dissect/base/table.h"
#include "dissect/base/text.h"

enum {
    KEY_CELLS = 24,
    SUM_CELLS = 11,
    /* Where a group has them. */
    KEY = 0,
    COUNT = 1,
};

typedef struct {
    Digest key;
    Value *values;
} Group;

struct RowGroups {
    RowType type;
    ARRAY(Column) columns;
    ARRAY(const Column *) sources; /* by column; null for the count and the ratio */
    bool folds_digits;
    size_t wire_bytes, raw_bytes, sent_bytes, ratio; /* indices of columns, or 0 */
    Table groups;
    uint64_t seed;
    Buffer folded;
};

static void add_column(RowGroups *groups, const char *name, ValueKind kind, unsigned width,
                       const Column *source)
{
    if (strcmp(name, "wire_bytes") == 0)
        groups->wire_bytes = groups->columns.count;
    if (strcmp(name, "raw_bytes") == 0)
        groups->raw_bytes = groups->columns.count;
    if (strcmp(name, "sent_bytes") == 0)
        groups->sent_bytes = groups->columns.count;
    PUSH(groups->columns, (Column){.name = name,
                                   .kind = kind,
                                   .width = width,
                                   .always = true,
                                   .index = groups->columns.count});
    PUSH(groups->sources, source);
}

RowGroups *row_groups_new(const RowType *type, const Column *key)
{
    RowGroups *groups = NEW(RowGroups);
    *groups = (RowGroups){.folds_digits = strstr(key->name, "label") != nullptr,
                          .groups = TABLE_OF(Group),
                          .seed = hash_random_seed()};
    add_column(groups, key->name, key->kind, kind_is_text(key->kind) ? KEY_CELLS : SUM_CELLS, key);
    add_column(groups, "count", KIND_COUNT, SUM_CELLS - 2, nullptr);
    const Column *sent = column_find(type, LITERAL("sent_bytes"), nullptr);
    for (const Column *column = type->columns; column < type->columns + type->count; column++)
        if ((column->kind == KIND_SIZE || column->kind == KIND_COUNT) && !column->unsummed &&
            column != key && column != sent)
            add_column(groups, column->name, column->kind,
                       column->width || column->kind == KIND_SIZE ? SUM_CELLS : 0, column);
    if (groups->wire_bytes && groups->raw_bytes && key->kind != KIND_RATIO) {
        groups->ratio = groups->columns.count;
        add_column(groups, "ratio", KIND_RATIO, 8, nullptr);
    }
    /* It comes last, where scripts that count the columns of CSV do not meet it. */
    if (sent && sent != key)
        add_column(groups, sent->name, KIND_SIZE, SUM_CELLS, sent);
    groups->type = (RowType){"groups", groups->columns.items, groups->columns.count};
    return groups;
}

void row_groups_free(RowGroups *groups)
{
    if (!groups)
        return;
    for (size_t i = 0; i < groups->groups.count; i++) {
        Value *values = ((Group *)table_at(&groups->groups, i))->values;
        if (is_present(values[KEY]) && kind_is_text(groups->columns.items[KEY].kind))
            free((void *)values[KEY].text.data);
        free(values);
    }
    table_clear(&groups->groups);
    free(groups->columns.items);
    free(groups->sources.items);
    buffer_free(&groups->folded);
    free(groups);
}

static Value *group_of(RowGroups *groups, Value key)
{
    bool is_text = is_present(key) && kind_is_text(groups->columns.items[KEY].kind);
    if (is_text && groups->folds_digits) {
        groups->folded.size = 0;
        text_fold_digits(&groups->folded, key.text);
        key = bytes_value(buffer_bytes(&groups->folded));
    }
    Digest digest =
        !is_present(key)
            ? (Digest){}
            : digest_bytes(is_text ? key.text : bytes_of(&key.integer, sizeof key.integer),
                           groups->seed);
    Group *group = table_obtain(&groups->groups, &digest, nullptr);
    if (!group->values) {
        group->values = memory_zeroed(groups->columns.count, sizeof(Value));
        if (is_text)
            key.text.data = memory_copy(key.text);
        group->values[KEY] = key;
    }
    return group->values;
}

void row_groups_add(RowGroups *groups, const Row *row)
{
    Value *sums = group_of(groups, column_value(groups->sources.items[KEY], row));
    sums[COUNT] = integer_value(sums[COUNT].integer + 1);
    for (size_t i = COUNT + 1; i < groups->columns.count; i++) {
        Value value =
            groups->sources.items[i] ? column_value(groups->sources.items[i], row) : NO_VALUE;
        bool is_counted = row->is_counted && (i == groups->wire_bytes || i == groups->sent_bytes);
        if (is_present(value) && !is_counted)
            sums[i] = integer_value(sums[i].integer + value.integer);
    }
}

const RowType *row_groups_type(const RowGroups *groups)
{
    return &groups->type;
}

size_t row_groups_count(const RowGroups *groups)
{
    return groups->groups.count;
}

const Value *row_groups_at(RowGroups *groups, size_t index)
{
    Value *values = ((Group *)table_at(&groups->groups, index))->values;
    if (groups->ratio && is_present(values[groups->raw_bytes]))
        values[groups->ratio] = ratio_value((uint64_t)values[groups->raw_bytes].integer,
                                            (uint64_t)values[groups->wire_bytes].integer);
    return values;
}
