/* The view as a whole: its tabs, the keys that work everywhere, and the frame around a screen. */
#pragma once

#include "tui/screens/screen.h"

enum {
    MOST_KEY_TABLES = 5,
};

/* Opens the first tab whose rows have the columns of --filter and --sort. */
bool view_start(View *view, Error *error);
void view_finish(View *view);

void view_switch_tab(View *view, Tab tab);
void view_press(View *view, int press);

/* Gives the top screen its turn. Afterwards `sleep` says how long it can wait for the next. */
void view_work(View *view, Nanos deadline);
void view_draw(View *view);

bool view_has_tab(const View *view, Tab tab);
const char *tab_name(Tab tab);

/* The keys that work on a screen, its own first. Returns how many tables that is. */
size_t view_key_tables(const Screen *screen, const Key *tables[MOST_KEY_TABLES]);
