/* The fields of JSON and MessagePack messages, as a tree that opens from message to field. */
#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "dissect/base/hash.h"
#include "tui/screens/screens.h"

enum {
    NUMBERS_WIDTH = 48,
    MOST_NAME_WIDTH = 60,
};

typedef struct {
    const FieldSum *field;
    uint64_t identity; /* which lasts, as a field may not while the input is read */
    size_t depth, place;
} Branch;

typedef ARRAY(Branch) Branches;

typedef struct {
    uint64_t key;
} OpenBranch;

typedef struct {
    Branches shown;
    Table open;
    uint64_t selected, selected_identity, top;
} FieldTree;

static int by_sent_bytes(const void *a, const void *b)
{
    const Branch *left = a, *right = b;
    int order = cost_compare(field_cost(left->field), field_cost(right->field));
    return order ? order : ORDER(left->place, right->place);
}

static uint64_t identity_of(const FieldSum *field, uint64_t parent)
{
    return hash_bytes(field->key, parent + field_is_elements(field));
}

static void list_children(Branches *children, const FieldSum *parent, uint64_t identity,
                          size_t depth)
{
    FOR_EACH (child, parent->children)
        PUSH(*children, (Branch){*child, identity_of(*child, identity), depth, children->count});
}

/* Frees the branches. */
static void show(FieldTree *tree, Branches branches)
{
    SORT(branches, by_sent_bytes);
    FOR_EACH (branch, branches) {
        if (branch->identity == tree->selected_identity)
            tree->selected = tree->shown.count;
        PUSH(tree->shown, *branch);
        Branches children = {};
        if (table_find(&tree->open, &branch->identity))
            list_children(&children, branch->field, branch->identity, branch->depth + 1);
        show(tree, children);
    }
    free(branches.items);
}

/* Every use begins with this, since the sums may have changed. Null if there are no fields. */
static const Branch *lay_out(const View *view, FieldTree *tree)
{
    Branches names = {};
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++)
        list_children(&names, &view->fields->sides[from], 2 * (uint64_t)from, 0);
    tree->shown.count = 0;
    show(tree, names);
    tree->selected = step_within(tree->selected, 0, tree->shown.count);
    return tree->shown.count ? &tree->shown.items[tree->selected] : nullptr;
}

static void select_branch(FieldTree *tree, uint64_t index)
{
    tree->selected = index;
    tree->selected_identity = index < tree->shown.count ? tree->shown.items[index].identity : 0;
}

static void add_name(Buffer *out, const void *state, uint64_t index)
{
    const FieldTree *tree = state;
    const Branch *branch = &tree->shown.items[index];
    const FieldSum *field = branch->field;
    buffer_fill(out, ' ', 2 * branch->depth + 1);
    if (field->children.count == 0)
        buffer_add_text(out, "  ");
    else
        buffer_add_text(out, table_find(&tree->open, &branch->identity) ? glyph("▾ ", "- ")
                                                                        : glyph("▸ ", "+ "));
    text_escape(out, field_is_elements(field) ? LITERAL("[]") : field->key);
    if (field_meaning(field))
        buffer_printf(out, " (%s)", field_meaning(field));
}

static void paint_row(Box *box, Style style, Bytes name, const Phrase cells[5])
{
    Buffer line = {};
    add_left(&line, name, (size_t)LESSER(GREATER(box->width - NUMBERS_WIDTH, 12), MOST_NAME_WIDTH));
    buffer_printf(&line, "%11s%10s%10s%10s%7s", cells[0].text, cells[1].text, cells[2].text,
                  cells[3].text, cells[4].text);
    paint_line(box, style, buffer_text(&line));
    buffer_free(&line);
}

static void paint_branch(const FieldTree *tree, uint64_t index, uint64_t all_sent, Box *box)
{
    const FieldSum *field = tree->shown.items[index].field;
    Cost cost = field_cost(field);
    Style style = field->from == FROM_CLIENT ? STYLE_CLIENT : STYLE_PLAIN;
    Buffer name = {};
    add_name(&name, tree, index);
    paint_row(box, index == tree->selected ? style_when_selected(style) : style,
              buffer_bytes(&name),
              (Phrase[]){format_count(cost.count), format_size(field->value_bytes),
                         field->key_bytes ? format_size(field->key_bytes) : (Phrase){""},
                         format_size(cost.sent_bytes), format_share(cost.sent_bytes, all_sent)});
    buffer_free(&name);
}

static void paint_status(const FieldSum *field, Box status)
{
    Buffer path = {}, line = {};
    field_add_path(&path, field);
    text_escape(&line, buffer_bytes(&path));
    buffer_printf(&line, " from the %s", direction_name(field->from));
    if (field->undefined_bytes)
        buffer_printf(&line, "; %s of it is undefined values",
                      format_size(field->undefined_bytes).text);
    paint(&status, STYLE_FAINT, buffer_text(&line));
    buffer_free(&path);
    buffer_free(&line);
}

static void draw(View *view, void *state, Box box, Box status)
{
    FieldTree *tree = state;
    const Branch *selection = lay_out(view, tree);
    uint64_t all_sent = 0;
    FOR_EACH (branch, tree->shown)
        all_sent += branch->depth ? 0 : field_cost(branch->field).sent_bytes;
    paint_row(&box, STYLE_HEADING, LITERAL(" field"),
              (Phrase[]){{"count"}, {"values"}, {"keys"}, {"as sent"}, {"share"}});
    tree->top = scroll_to_show(tree->top, tree->selected, tree->shown.count, box.height);
    for (uint64_t i = tree->top; i < tree->shown.count && box.height > 0; i++)
        paint_branch(tree, i, all_sent, &box);
    if (selection)
        paint_status(selection->field, status);
}

static void move_selection(View *view, void *state, int64_t lines)
{
    FieldTree *tree = state;
    lay_out(view, tree);
    select_branch(tree, step_within(tree->selected, lines, tree->shown.count));
}

static void search(View *view, void *state, bool forward)
{
    FieldTree *tree = state;
    lay_out(view, tree);
    view_search_lines(view, add_name, tree, tree->shown.count, forward, &tree->selected);
    select_branch(tree, tree->selected);
}

/* A glob for the field's path, in which folded keys match any. */
static void add_pattern(Buffer *out, const FieldSum *field)
{
    if (!field_is_name(field)) {
        add_pattern(out, field->parent);
        buffer_add_text(out, field_is_elements(field) ? "[]" : ".");
    }
    for (size_t i = 0; i < field->key.size; i++) {
        uint8_t c = field->key.data[i];
        if (c && strchr("*?\\\"", c) && field != field->parent->star)
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, c < ' ' ? '?' : c);
    }
}

static void list_messages(View *view, void *state, int)
{
    const Branch *branch = lay_out(view, state);
    if (!branch)
        return;
    Buffer filter = {}, path = {};
    buffer_printf(&filter, "from == %s && fields == \"* ", direction_name(branch->field->from));
    add_pattern(&filter, branch->field);
    buffer_add_text(&filter, " *\"");
    field_add_path(&path, branch->field);
    view_push(view, filtered_messages_screen(view, buffer_text(&filter),
                                             text_quote(buffer_bytes(&path))));
    buffer_free(&filter);
    buffer_free(&path);
}

/* An array's only branch is its elements, which would need a second key each time. */
static void open_branch(FieldTree *tree, const FieldSum *field, uint64_t identity)
{
    table_obtain(&tree->open, &identity, nullptr);
    if (field->elements && field->children.count == 1)
        open_branch(tree, field->elements, identity_of(field->elements, identity));
}

static void enter(View *view, void *state, int press)
{
    FieldTree *tree = state;
    const Branch *branch = lay_out(view, tree);
    select_branch(tree, tree->selected);
    if (!branch || branch->field->children.count == 0)
        list_messages(view, state, press);
    else if (table_find(&tree->open, &branch->identity))
        table_remove(&tree->open, &branch->identity);
    else
        open_branch(tree, branch->field, branch->identity);
}

static void free_tree(void *state)
{
    FieldTree *tree = state;
    free(tree->shown.items);
    table_clear(&tree->open);
    free(tree);
}

Screen *fields_screen(View *)
{
    static const Key keys[] = {
        {{PRESS_ENTER, 'l', SPECIAL(KEY_RIGHT)},
         "Enter",
         "open",
         "Open or close a branch; on a leaf, as m",
         enter},
        {{'m'}, "m", "messages", "List the messages that have this field", list_messages},
        {{}},
    };
    static const ScreenKind kind = {draw, free_tree, move_selection, .search = search};
    FieldTree *tree = NEW(FieldTree);
    tree->open = TABLE_OF(OpenBranch);
    return screen_new(&kind, tree, keys, phrase("fields"));
}
