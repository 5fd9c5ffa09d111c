/* Every screen. Those that can fail say why in the view and return null. */
#pragma once

#include "analyzer/store/listing.h"
#include "tui/screens/screen.h"

Screen *connections_screen(View *view);
Screen *packets_screen(View *view);
Screen *messages_screen(View *view);
Screen *sprites_screen(View *view);
Screen *sizes_screen(View *view);
Screen *findings_screen(View *view);
Screen *scene_screen(View *view);
Screen *maps_screen(View *view);
Screen *diff_screen(View *view);
Screen *fields_screen(View *view);

Screen *connection_packets_screen(View *view, const Connection *connection);

/* `filter` must be sound. */
Screen *filtered_messages_screen(View *view, const char *filter, Phrase title);

/* The messages of a packet, or its detail if it has no more than one. */
Screen *packet_screen(View *view, uint64_t packet);

Screen *message_detail_screen(View *view, uint64_t message);

/* `finding` may be null. Otherwise its bytes are selected. */
Screen *packet_detail_screen(View *view, uint64_t packet, const Finding *finding);

Screen *map_screen(const Map *map);

/* The world that a connection's packets have built by this one, which may be NO_KEY for the last.
 */
Screen *world_screen(View *view, uint32_t connection, uint64_t packet);
Screen *chunks_screen(View *view, const Map *map);
Picture picture_of_map(const Map *map, int64_t height);

/* Copies one or two pictures. */
Screen *pictures_screen(const Picture *pictures, size_t count);
void draw_pictures(const Picture *pictures, size_t count, Box box);

/* Text from the wire, with any JSON in it laid out. */
Screen *text_screen(Phrase title, Bytes text);
Screen *help_screen(const Screen *screen);

/* Calls `choose` with the chosen index, once the menu is gone. Takes over `names`. */
Screen *menu_screen(Phrase title, Strings names, size_t selected,
                    void (*choose)(View *view, void *context, size_t index), void *context);

/* Rows for a screen's table of keys, with an action that calls picture_zoom(). */
#define ZOOM_KEYS(act)                                                               \
    {{'+', '=', '-', '0'}, "+ -", "zoom", "Zoom in or out; 0 fits it again", act},   \
    {                                                                                \
        {'H', 'J', 'K', 'L'}, "H J K L", nullptr, "Pan left, down, up or right", act \
    }
