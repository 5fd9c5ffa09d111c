/* Saving the selection. */
#include <sys/stat.h>

#include "analyzer/os/files.h"
#include "analyzer/words/units.h"
#include "tui/print/console.h"
#include "tui/screens/screen.h"

static bool write_saved(View *view, Error *error)
{
    const char *path = buffer_text(&view->saving.path);
    const Image *image = &view->saving.image;
    if (!(image->width ? image_write_png(image, path, error)
                       : file_write(path, buffer_bytes(&view->saving.bytes), error)))
        return false;
    view_notify(view, STYLE_STRONG, "Saved %s", path);
    image_free(&view->saving.image);
    buffer_free(&view->saving.bytes);
    return true;
}

static bool on_answer(View *view, void *, const char *text, Error *error)
{
    if (text_equal_fold(bytes_of_text(text), "y") || text_equal_fold(bytes_of_text(text), "yes"))
        return write_saved(view, error);
    view_notify(view, STYLE_PLAIN, "Not saved");
    return true;
}

static bool on_path(View *view, void *context, const char *path, Error *error)
{
    struct stat found;
    if (!*path || strcmp(path, "-") == 0)
        return fail(error, "give the name of a file");
    if (!guard_allows(view->options->input.guard, path, error))
        return false;
    view->saving.path.size = 0;
    buffer_add_text(&view->saving.path, path);
    if (lstat(path, &found) != 0)
        return write_saved(view, error);
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return fail(error, "%s is there, and is not an ordinary file", path);
    prompt_open(&view->prompt, "Replace it? (y/n) ", "", on_answer, context);
    buffer_printf(&view->prompt.hint, "%s is already there.", path);
    return true;
}

static void ask(View *view, Phrase name)
{
    image_free(&view->saving.image);
    buffer_free(&view->saving.bytes);
    prompt_open(&view->prompt, "Save as: ", name.text, on_path, nullptr);
}

void save_picture(View *view, const Picture *picture)
{
    if (!picture->image.width) {
        view_notify(view, STYLE_WARNING, "There is no picture to save");
        return;
    }
    ask(view, phrase("%s.png", picture->name.text));
    view->saving.image = picture_copy(picture).image;
    buffer_printf(&view->prompt.hint, "A PNG of %ux%u pixels", picture->image.width,
                  picture->image.height);
}

void save_bytes(View *view, Bytes bytes, Phrase name)
{
    ask(view, phrase("%s.bin", name.text));
    buffer_add(&view->saving.bytes, bytes);
    buffer_printf(&view->prompt.hint, "%s byte%s", format_count(bytes.size).text,
                  plural(bytes.size));
}
