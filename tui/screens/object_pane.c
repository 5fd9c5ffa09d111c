#include "tui/screens/object_pane.h"

#include "analyzer/words/width.h"

enum {
    LIST_WIDTH = 36,
    HIDDEN_WIDTH = 13,
    MOST_LABEL_CELLS = 14,
    LABEL_BYTES = 200,
};

static const SceneObject *selection(const ObjectPane *pane)
{
    return pane->is_open && pane->objects.count ? &pane->objects.items[pane->selected] : nullptr;
}

void object_pane_fill(ObjectPane *pane, const Scene *scene)
{
    scene_objects_free(&pane->objects);
    pane->objects = scene_survey(scene);
    pane->selected = 0;
    while (pane->selected + 1 < pane->objects.count &&
           pane->objects.items[pane->selected].object.id < pane->selected_id)
        pane->selected++;
}

void object_pane_move(ObjectPane *pane, int64_t lines)
{
    pane->selected = step_within(pane->selected, lines, pane->objects.count);
    if (selection(pane))
        pane->selected_id = selection(pane)->object.id;
}

static void add_label(Buffer *out, const SceneObject *each)
{
    if (each->sprite)
        text_escape(out, utf8_head(each->sprite->definition.label, LABEL_BYTES));
}

static void add_line(Buffer *out, const void *pane, uint64_t index)
{
    const SceneObject *each = &((const ObjectPane *)pane)->objects.items[index];
    buffer_printf(out, "%5u %-*s", each->object.id, HIDDEN_WIDTH,
                  each->hidden ? hidden_name(each->hidden) : "");
    add_label(out, each);
}

void object_pane_search(View *view, ObjectPane *pane, bool forward)
{
    view_search_lines(view, add_line, pane, pane->objects.count, forward, &pane->selected);
    object_pane_move(pane, 0);
}

static void draw_list(ObjectPane *pane, Box box)
{
    paint_line(&box, STYLE_HEADING, phrase("   id %-*slabel", HIDDEN_WIDTH, "hidden").text);
    pane->top = scroll_to_show(pane->top, pane->selected, pane->objects.count, box.height);
    Buffer line = {};
    for (uint64_t i = pane->top; i < pane->objects.count && box.height > 0; i++, line.size = 0) {
        Style style = pane->objects.items[i].hidden ? STYLE_FAINT : STYLE_PLAIN;
        add_line(&line, pane, i);
        paint_line(&box, i == pane->selected ? STYLE_SELECTED : style, buffer_text(&line));
    }
    buffer_free(&line);
}

static void draw_facts(const SceneObject *each, Box line)
{
    const Object *object = &each->object;
    paint(&line, each->hidden ? STYLE_WARNING : STYLE_STRONG,
          phrase("Object %u: %s.", object->id, hidden_in_words(each->hidden)).text);
    paint(&line, STYLE_PLAIN,
          phrase(" Sprite %u at %d,%d, z %d, layer %u", object->sprite, object->x, object->y,
                 object->z, object->layer)
              .text);
}

/* The object with the lowest id keeps a place that several want. */
static void draw_labels(const ObjectPane *pane, const Picture *picture, Box box)
{
    Buffer label = {};
    uint8_t *taken = memory_zeroed((size_t)GREATER(box.width * box.height, 1), 1);
    FOR_EACH (each, pane->objects) {
        Box at = picture_locate(picture, box, each->area);
        if (!at.width || each->sprite->definition.encoding != ENCODING_PIXEL_FREE)
            continue;
        label.size = 0;
        add_label(&label, each);
        at.width = LESSER(GREATER(at.width, MOST_LABEL_CELLS), box.x + box.width - at.x);
        uint8_t *cells = taken + (ptrdiff_t)(at.y - box.y) * box.width + (at.x - box.x);
        size_t width = LESSER((size_t)at.width, label.size + 1);
        if (memchr(cells, true, width))
            continue;
        memset(cells, true, width);
        paint(&at, STYLE_PLAIN, buffer_text(&label));
    }
    free(taken);
    buffer_free(&label);
}

/* Brackets on both sides, as even an object of one cell must stay in sight. */
static void draw_mark(Box at, Box box)
{
    for (int y = at.y; y < at.y + at.height; y++) {
        paint(&(Box){GREATER(at.x - 1, box.x), y, 1, 1}, STYLE_MARKED, "[");
        paint(&(Box){LESSER(at.x + at.width, box.x + box.width - 1), y, 1, 1}, STYLE_MARKED, "]");
    }
}

void object_pane_draw(ObjectPane *pane, const Picture *picture, Box box)
{
    bool has_selection = pane->is_open && pane->objects.count > 0;
    if (has_selection)
        draw_facts(&pane->objects.items[pane->selected], box_take_bottom(&box, 1));
    if (pane->is_open) {
        Box list = box_take_right(&box, LIST_WIDTH + box.width / 20);
        paint_divider(&list);
        draw_list(pane, list);
    }
    picture_draw_image(picture, box);
    draw_labels(pane, picture, box);
    if (has_selection)
        draw_mark(picture_locate(picture, box, pane->objects.items[pane->selected].area), box);
}

Screen *object_history_screen(View *view, const ObjectPane *pane, uint64_t packet)
{
    if (!selection(pane))
        return nullptr;
    uint16_t id = selection(pane)->object.id;
    Phrase filter = phrase("conn == %u && (id == %u && type == *-object || type == clear-objects)",
                           store_packet(view->store, packet)->connection, id);
    return filtered_messages_screen(view, filter.text, phrase("object %u", id));
}

Screen *object_sprite_screen(View *view, const ObjectPane *pane, uint64_t packet)
{
    const Store *store = view->store;
    if (!selection(pane))
        return nullptr;
    uint16_t id = selection(pane)->object.sprite;
    uint64_t key = definition_before(store, store_packet(store, packet)->connection, id,
                                     store_first_message(store, packet + 1));
    if (key != NO_KEY)
        return message_detail_screen(view, store_definition(store, key)->message);
    view_notify(view, STYLE_PLAIN, "No definition of sprite %u is kept from before this", id);
    return nullptr;
}
