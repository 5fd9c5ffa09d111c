/* The keys of the screen below. */
#include "tui/screens/page.h"
#include "tui/screens/screens.h"
#include "tui/screens/view.h"

static void write_help(View *, Page *page, const void *screen, int)
{
    const Key *tables[MOST_KEY_TABLES];
    size_t count = view_key_tables(screen, tables);
    for (size_t table = 0; table < count; table++) {
        if (table == 0 || table == count - 1)
            page_heading(page, table == count - 1 ? "Keys everywhere" : "Keys on this screen");
        for (const Key *key = tables[table]; key->name; key++)
            page_printf(page, STYLE_PLAIN, "  %-11s %s", key->name, key->help);
    }
}

Screen *help_screen(const Screen *screen)
{
    static const PageSpec spec = {write_help, .in_columns = true, .fixed = true};
    if (strcmp(screen->title.text, "help") == 0)
        return nullptr;
    return page_screen(&spec, (void *)screen, phrase("help"));
}
