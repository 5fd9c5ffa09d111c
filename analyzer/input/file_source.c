/* Files and pipes, one after another. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/input/content.h"
#include "analyzer/input/source.h"
#include "analyzer/os/block_reader.h"
#include "analyzer/words/units.h"
#include "dissect/capture/frames.h"

/* A step ends with a wait for the other core, so it is short only where someone waits for it. */
static constexpr Nanos SHORT_STEP_TIME = 8 * MILLISECOND;
static constexpr Nanos LONG_STEP_TIME = 24 * MILLISECOND;

typedef struct {
    Source source;
    const InputOptions *options;
    Dissector *dissector;
    size_t next_name;
    Content *content;
    uint64_t total_bytes, read_bytes;
    uint8_t *room;
    Bytes unread;
} Files;

static const char *shown_name(const char *name)
{
    return strcmp(name, "-") == 0 ? "standard input" : name;
}

static const char *present_name(const Files *files)
{
    return shown_name(files->options->names[files->next_name - 1]);
}

static bool open_next(Files *files, Error *error)
{
    const char *name = files->options->names[files->next_name++];
    files->source.fd =
        strcmp(name, "-") == 0 ? dup(STDIN_FILENO) : open(name, O_RDONLY | O_CLOEXEC);
    if (files->source.fd < 0)
        return fail(error, "cannot read %s: %s", shown_name(name), strerror(errno));

    files->content = content_new(files->options, files->dissector, shown_name(name),
                                 strcmp(name, "-") == 0 ? nullptr : name);
    return true;
}

static void close_present(Files *files)
{

    if (files->source.fd >= 0)
        close(files->source.fd);
    content_free(files->content);
    files->source.fd = -1;
    files->content = nullptr;
    files->unread = NO_BYTES;
}

static RunStatus end_present(Files *files, Error *error)
{
    dissector_settle(files->dissector);
    bool finished = content_finish(files->content, files->source.stopping, error);
    close_present(files);
    if (!finished)
        return RUN_FAILED;
    return files->source.stopping || files->next_name == files->options->name_count ? RUN_DONE
                                                                                    : RUN_BUSY;
}

static RunStatus read_block(Files *files, Error *error)
{
    Source *source = &files->source;
    if (source->live && poll(&(struct pollfd){source->fd, POLLIN, 0}, 1, 0) <= 0) {
        capture_tick(files->dissector,
                     0); /* a pipe may carry old times, so the clock says nothing */
        return RUN_IDLE;
    }
    if (!block_read(source->fd, files->room, &files->unread)) {
        if (errno == EINTR || errno == EAGAIN)
            return RUN_BUSY;
        fail(error, "cannot read %s: %s", present_name(files), strerror(errno));
        return RUN_FAILED;
    }
    if (files->unread.size == 0)
        return end_present(files, error);
    files->read_bytes += files->unread.size;
    dissector_earn(files->dissector, files->unread.size);
    if (!source->live && files->total_bytes)
        source->progress = LESSER((double)files->read_bytes / (double)files->total_bytes, 1);
    return RUN_BUSY;
}

static RunStatus read_some(Files *files, Error *error)
{
    if (!files->content && files->source.stopping)
        return RUN_DONE;
    if (!files->content && !open_next(files, error))
        return RUN_FAILED;
    if (files->source.stopping)
        return end_present(files, error);
    if (files->unread.size == 0) {
        RunStatus status = read_block(files, error);
        if (files->unread.size == 0)
            return status;
    }
    return content_feed(files->content, &files->unread) ? RUN_BUSY : end_present(files, error);
}

static RunStatus step(void *state, Error *error)
{
    const Files *files = state;
    bool is_awaited = files->source.live || files->options->is_on_screen;
    Nanos deadline = clock_steady() + (is_awaited ? SHORT_STEP_TIME : LONG_STEP_TIME);
    RunStatus status;
    do
        status = read_some(state, error);
    while (status == RUN_BUSY && clock_steady() < deadline);
    return status;
}

static void free_files(void *state)
{
    Files *files = state;
    close_present(files);
    free(files->room);
    free(files);
}

/* Looks at every name first, so that a mistake in the last does not wait for the rest to be read.
 */
static bool measure(Files *files, const char *name, Error *error)
{
    struct stat found;
    bool is_stdin = strcmp(name, "-") == 0;
    if (name_is_url(name))
        return fail(error, "a URL cannot be read together with other inputs");
    if ((is_stdin ? fstat(STDIN_FILENO, &found) : stat(name, &found)) != 0)
        return fail(error, "cannot read %s: %s", shown_name(name), strerror(errno));
    if (S_ISDIR(found.st_mode))
        return fail(error, "%s is a folder; name the files in it, or give it to validate alone",
                    name);
    files->source.live |= !S_ISREG(found.st_mode);
    files->total_bytes += (uint64_t)found.st_size;
    return true;
}

Source *files_open(const InputOptions *options, Dissector *dissector, Error *error)
{
    Files *files = NEW(Files);
    *files = (Files){
        .source = {.state = files, .step = step, .free = free_files, .fd = -1, .progress = -1},
        .options = options,
        .dissector = dissector,
        .room = block_new()};
    for (size_t i = 0; i < options->name_count; i++) {
        if (!measure(files, options->names[i], error)) {
            free_files(files);
            return nullptr;
        }
    }
    return &files->source;
}
