#include "analyzer/input/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/encode/traffic.h"
#include "analyzer/os/files.h"
#include "analyzer/os/privileges.h"

struct Recorder {
    const char *path;
    int fd;
    off_t saved;
    Buffer unsaved;
    ARRAY(size_t) frame_ends; /* in `unsaved` */
    bool has_header, mixed, is_new;
    uint32_t link_type;
};

/* Traffic holds secrets, and an older file may be open to all. */
static bool make_private(int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return false;
    return !S_ISREG(file.st_mode) || !(file.st_mode & 077) || fchmod(fd, 0600) == 0;
}

Recorder *recorder_open(const char *path, Error *error)
{
    bool is_new = access(path, F_OK) != 0;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        fail(error, "cannot write %s: %s", path, strerror(errno));
        return nullptr;
    }
    if (is_new)
        privileges_give_file(fd);
    Recorder *recorder = NEW(Recorder);
    *recorder = (Recorder){.path = path, .fd = fd, .is_new = is_new};
    if (make_private(fd))
        return recorder;
    fail(error, "cannot make %s readable by its owner alone: %s", path, strerror(errno));
    recorder_free(recorder);
    return nullptr;
}

static void add_header(Recorder *recorder, uint32_t link_type)
{
    if (recorder->has_header)
        return;
    encode_pcap_header(&recorder->unsaved, link_type);
    recorder->has_header = true;
    recorder->link_type = link_type;
}

void recorder_add(Recorder *recorder, const Frame *frame)
{
    add_header(recorder, frame->link_type);
    recorder->mixed |= frame->link_type != recorder->link_type;
    if (recorder->mixed)
        return;
    encode_pcap_record(&recorder->unsaved, frame);
    PUSH(recorder->frame_ends, recorder->unsaved.size);
}

/* A pipe or a device cannot be cut, and need not be. */
static bool cut_to_saved(const Recorder *recorder)
{
    return ftruncate(recorder->fd, recorder->saved) == 0 || errno == EINVAL;
}

/* After a write that failed part of the way. */
static void keep_whole_frames(Recorder *recorder)
{
    off_t written = lseek(recorder->fd, 0, SEEK_CUR) - recorder->saved, whole = 0;
    FOR_EACH (end, recorder->frame_ends)
        if ((off_t)*end <= written)
            whole = (off_t)*end;
    recorder->saved += whole;
    (void)cut_to_saved(recorder);
}

bool recorder_flush(Recorder *recorder, Error *error)
{
    Bytes unsaved = buffer_bytes(&recorder->unsaved);
    recorder->unsaved.size = 0;
    if (unsaved.size &&
        !((recorder->saved || cut_to_saved(recorder)) && write_fully(recorder->fd, unsaved))) {
        fail(error, "cannot write %s: %s", recorder->path, strerror(errno));
        keep_whole_frames(recorder);
        return false;
    }
    recorder->frame_ends.count = 0;
    recorder->saved += (off_t)unsaved.size;
    return !recorder->mixed ||
           fail(error,
                "cannot write %s: a pcap file holds one link type, and the input has several",
                recorder->path);
}

bool recorder_finish(Recorder *recorder, Error *error)
{
    add_header(recorder, LINK_RAW);
    return recorder_flush(recorder, error);
}

void recorder_free(Recorder *recorder)
{
    if (!recorder)
        return;
    if (recorder->is_new && recorder->saved == 0)
        unlink(recorder->path);
    close(recorder->fd);
    buffer_free(&recorder->unsaved);
    free(recorder->frame_ends.items);
    free(recorder);
}
