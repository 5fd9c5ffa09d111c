/* One message: its fields beside its bytes, and its picture or its text. */
#include <inttypes.h>

#include "analyzer/words/units.h"
#include "tui/curses/field_panes.h"
#include "tui/curses/readable.h"
#include "tui/screens/blame.h"
#include "tui/screens/message_parts.h"
#include "tui/screens/screens.h"

enum {
    LEAST_FIELDS_WIDTH = 36,
    MOST_FIELDS_WIDTH = 64,
    FINDING_LINES = 3,
    GLIMPSE_BYTES = 16 * KIB,
};

typedef struct {
    PacketReader reader; /* holds the packet, so nothing else is read through it */
    uint64_t message;    /* NO_KEY for bytes that are none */
    Finding finding;
    bool faulty;
    Fields fields;
    Buffer inflated;
    HexDump dump;
    uint64_t selected, top, blamed;
    uint64_t link_field, link_message; /* NO_KEY without a link */
    Picture picture;
    bool has_picture;
    Bytes text;
} Detail;

/* Where framing failed, what follows the last field belongs to no message. */
static void add_unread_field(Detail *detail, uint64_t offset, const Finding *finding)
{
    Bytes all = detail->dump.all;
    FOR_EACH (field, detail->fields.list)
        if (field->bytes.size)
            offset = GREATER(offset, (size_t)(field->bytes.data - all.data) + field->bytes.size);
    Bytes rest = bytes_skip(all, (size_t)offset);
    if (finding && finding->code == FINDING_SPRITE_TRUNCATED)
        PUSH(detail->fields.list, (Field){LITERAL("cut short"), FIELD_BYTES,
                                          .bytes = rest.size ? rest : detail->dump.message});
    else if (rest.size || !detail->fields.list.count)
        PUSH(detail->fields.list,
             (Field){bytes_of_text(rest.size ? "unread" : "empty"), FIELD_BYTES, .bytes = rest});
}

static void find_link(Detail *detail, const Message *message)
{
    const Store *store = detail->reader.store;
    bool is_object = message_places_object(message);
    if (!is_object && !message_defines_sprite(message))
        return;
    uint64_t field = field_named(&detail->fields, 0, is_object ? "sprite" : "source");
    if (field == NO_KEY)
        return;
    uint64_t key =
        definition_before(store, detail->reader.connection->id,
                          (uint16_t)detail->fields.list.items[field].number, detail->message);
    if (key != NO_KEY) {
        detail->link_field = field;
        detail->link_message = store_definition(store, key)->message;
    }
}

static void find_text(Detail *detail)
{
    FOR_EACH (field, detail->fields.list)
        if (field->kind == FIELD_TEXT && field->depth == 0 &&
            (field->content.size > LEAST_FIELDS_WIDTH / 2 || bytes_contain(field->content, "{")))
            detail->text = field->content;
}

static void unload(Detail *detail)
{
    packet_reader_free(&detail->reader);
    free(detail->fields.list.items);
    buffer_free(&detail->inflated);
    picture_free(&detail->picture);
}

/* `reader` has the packet loaded, and is taken over. Returns the title. */
static Phrase load(Detail *detail, PacketReader reader, uint64_t key, const Finding *finding)
{
    *detail = (Detail){reader, key, .link_field = NO_KEY, .link_message = NO_KEY};
    const Message *message = key == NO_KEY ? nullptr : packet_reader_message(&detail->reader, key);
    uint64_t offset = 0;
    if (message)
        offset = message->offset;
    else if (finding)
        offset = (uint64_t)GREATER(finding->offset, 0);
    if (message && !finding)
        finding = store_finding_in(reader.store, reader.key, offset, message->size);
    const Packet *packet = &detail->reader.packet;
    detail->dump.all = packet->bytes.size
                           ? reader.header.protocol->describe(packet, (uint32_t)offset,
                                                              &detail->fields, &detail->inflated)
                           : packet->bytes;
    detail->dump.message = bytes_head(bytes_skip(detail->dump.all, (size_t)offset),
                                      message ? message->size : SIZE_MAX);
    if (!message || !detail->fields.list.count)
        add_unread_field(detail, offset, finding);
    if (message) {
        find_link(detail, message);
        detail->has_picture = picture_of_message(reader.store, key, &detail->picture);
    }
    find_text(detail);
    if (finding) {
        detail->faulty = true;
        detail->finding = *finding;
        detail->selected = detail->blamed =
            field_to_blame(&detail->fields, detail->dump.all, finding);
    }
    return message ? phrase("%s", message->type->name) : phrase("packet %" PRIu64, packet->number);
}

static void draw_text(const Detail *detail, Box box)
{
    Buffer lines = {};
    add_readable(&lines, bytes_head(detail->text, GLIMPSE_BYTES), box.width);
    paint_rule(&box, "text (t shows all)");
    paint_lines(&box, STYLE_PLAIN, buffer_bytes(&lines));
    buffer_free(&lines);
}

static void draw_finding(const Finding *finding, Box *box)
{
    Buffer text = {};
    buffer_printf(&text, "%s %s: %s", severity_name(finding->severity),
                  finding_kinds[finding->code].code, finding->text);
    Box room = {box->x, box->y, box->width, LESSER(FINDING_LINES, box->height)};
    paint_paragraphs(&room, style_of_severity(finding->severity, STYLE_STRONG),
                     buffer_bytes(&text));
    box_take_top(box, room.y - box->y);
    buffer_free(&text);
}

static void draw_status(const Detail *detail, Box status)
{
    const Packet *packet = &detail->reader.packet;
    Bytes marked = detail->dump.marked;
    if (marked.size)
        paint_right(&status, STYLE_FAINT,
                    phrase("  %s byte%s at %s%s", format_count(marked.size).text,
                           plural(marked.size),
                           format_count((uint64_t)(marked.data - detail->dump.all.data)).text,
                           detail->dump.all.data == packet->bytes.data ? "" : ", inflated")
                        .text);
    paint(&status, STYLE_PLAIN,
          phrase("conn %u, packet %" PRIu64 " from the %s, %s s", detail->reader.connection->id,
                 packet->number, direction_name(packet->from),
                 time_in_input(detail->reader.store, packet).text)
              .text);
}

static void draw(View *, void *state, Box box, Box status)
{
    Detail *detail = state;
    if (detail->faulty)
        draw_finding(&detail->finding, &box);
    int hex_width = hex_dump_width(box.width - LEAST_FIELDS_WIDTH - 3);
    int most =
        detail->picture.image.width && !detail->text.size ? box.width * 9 / 20 : MOST_FIELDS_WIDTH;
    Box left = box_take_left(&box, LESSER(GREATER(box.width - hex_width - 3, 20), most));
    paint_divider(&box);
    int count = (int)detail->fields.list.count;
    if (detail->text.size)
        draw_text(detail, box_take_bottom(&left, left.height - count - 1));
    if (detail->has_picture)
        picture_draw(&detail->picture,
                     box_take_bottom(&box, detail->picture.image.width ? box.height * 3 / 4 : 3));

    bool blamed = detail->faulty && detail->selected == detail->blamed;
    Style mark = style_of_severity(blamed ? detail->finding.severity : SEVERITY_NOTE, STYLE_MARKED);
    detail->dump.mark = mark == STYLE_MARKED ? mark : style_when_selected(mark);
    detail->dump.marked = detail->fields.list.items[detail->selected].bytes;
    detail->top = scroll_to_show(detail->top, detail->selected, (uint64_t)count, left.height);
    draw_fields(&detail->fields, detail->top, detail->selected, detail->dump.mark,
                detail->link_field, left);
    draw_hex_dump(&detail->dump, box);
    draw_status(detail, status);
}

static void move_selection(View *, void *state, int64_t lines)
{
    Detail *detail = state;
    detail->selected = step_within(detail->selected, lines, detail->fields.list.count);
    detail->dump.scrolled = 0;
}

static void add_line(Buffer *out, const void *fields, uint64_t index)
{
    add_field_line(out, &((const Fields *)fields)->list.items[index]);
}

static void search(View *view, void *state, bool forward)
{
    Detail *detail = state;
    if (view_search_lines(view, add_line, &detail->fields, detail->fields.list.count, forward,
                          &detail->selected))
        detail->dump.scrolled = 0;
}

static void open_part(View *view, void *state, int press)
{
    const Detail *detail = state;
    const Field *field = &detail->fields.list.items[detail->selected];
    bool any = press != 't' && press != 'o' && press != 'v';
    if ((any || press == 't') && field->kind == FIELD_TEXT)
        view_push(view, text_screen(phrase("text"), field->content));
    else if ((any || press == 'o') && detail->link_message != NO_KEY)
        view_push(view, message_detail_screen(view, detail->link_message));
    else if ((any || press == 'v') && detail->has_picture)
        view_push(view, pictures_screen(&detail->picture, 1));
    else if ((any || press == 't') && detail->text.size)
        view_push(view, text_screen(phrase("text"), detail->text));
    else if (press == 't')
        view_notify(view, STYLE_PLAIN, "There is no long text here");
    else
        view_notify(view, STYLE_PLAIN, "There is no %s here", press == 'v' ? "picture" : "link");
}

static void step_message(View *view, void *state, int press)
{
    Detail *detail = state;
    const Store *store = view->store;
    bool forward = press == ']';
    uint64_t key = detail->message != NO_KEY ? detail->message + forward
                                             : store_first_message(store, detail->reader.key + 1);
    uint64_t packet = store_packet_of(store, key -= !forward, NO_KEY);
    PacketReader reader = packet_reader(store);
    if (packet == detail->reader.key && packet_reader_message(&reader, key)) {
        unload(detail);
        view->tabs[view->tab]->title = load(detail, reader, key, nullptr);
    } else {
        packet_reader_free(&reader);
        view_notify(view, STYLE_PLAIN, "This is the %s of the packet", forward ? "end" : "start");
    }
}

static void scroll_bytes(View *, void *state, int press)
{
    ((Detail *)state)->dump.scrolled += press == 'J' ? 4 : -4;
}

static void save(View *view, void *state, int press)
{
    const Detail *detail = state;
    if (press == 'w' && detail->picture.image.width)
        save_picture(view, &detail->picture);
    else
        save_bytes(view, detail->dump.message,
                   phrase("message-%u-%" PRIu64 "-%td", detail->reader.connection->id,
                          detail->reader.packet.number,
                          detail->dump.message.data - detail->dump.all.data));
}

static Spot spot(View *, void *state)
{
    const Detail *detail = state;
    return (Spot){detail->reader.connection->id, detail->reader.key};
}

static void free_detail(void *state)
{
    unload(state);
    free(state);
}

static Screen *detail_screen(View *view, uint64_t packet, uint64_t message, const Finding *finding)
{
    /* clang-format off */
    static const Key keys[] = {
        {{PRESS_ENTER, 'l', SPECIAL(KEY_RIGHT)}, "Enter", "open", "Open the selected text, or else the link or the picture", open_part},
        {{'[', ']'}, "[ ]", "message", "The previous or the next message of the packet", step_message},
        {{'o'}, "o", nullptr, "Go to a swap's source, or to an object's sprite", open_part},
        {{'v'}, "v", "picture", "Show the picture on the whole screen", open_part},
        {{'t'}, "t", nullptr, "Show the label or the text in full, with JSON laid out", open_part},
        {{'w', 'W'}, "w", "save", "Save the picture as a PNG, or else the bytes; W always the bytes", save},
        {{'J', 'K'}, "J K", "bytes", "Scroll the bytes", scroll_bytes},
        {{}},
    };
    /* clang-format on */
    static const ScreenKind kind = {draw, free_detail, move_selection, .search = search,
                                    .spot = spot};
    PacketReader reader = packet_reader(view->store);
    if (!packet_reader_load(&reader, packet)) {
        packet_reader_free(&reader);
        view_notify(view, STYLE_WARNING, "That packet is no longer in the spool");
        return nullptr;
    }
    if (finding)
        message = packet_reader_message_at(&reader, (uint64_t)GREATER(finding->offset, 0));
    Detail *detail = NEW(Detail);
    return screen_new(&kind, detail, keys, load(detail, reader, message, finding));
}

Screen *message_detail_screen(View *view, uint64_t message)
{
    return detail_screen(view, store_packet_of(view->store, message, NO_KEY), message, nullptr);
}

Screen *packet_detail_screen(View *view, uint64_t packet, const Finding *finding)
{
    return detail_screen(view, packet, NO_KEY, finding);
}
