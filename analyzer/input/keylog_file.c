#include "analyzer/input/keylog_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 1024,
};

static size_t read_lines(void *context, Bytes bytes)
{
    KeylogFile *file = context;
    size_t start = 0;
    for (size_t at = 0; at < bytes.size; at++) {
        if (bytes.data[at] == '\n' || bytes.data[at] == '\r') {
            file->has_secrets |=
                keylog_add_line(file->keylog, bytes_of(bytes.data + start, at - start));
            start = at + 1;
        }
    }
    return bytes.size - start > LONGEST_LINE ? bytes.size : start;
}

void keylog_file_refresh(KeylogFile *file)
{
    if (file->fd < 0)
        file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint8_t block[16384];
    for (ssize_t count; file->fd >= 0 && (count = read(file->fd, block, sizeof block)) > 0;)
        buffer_feed_records(&file->carry, bytes_of(block, (size_t)count), read_lines, file);
}

bool keylog_file_open(KeylogFile *file, const char *path, bool must_have_secrets, Keylog *keylog,
                      Error *error)
{
    *file = (KeylogFile){.path = path, .fd = -1, .keylog = keylog};
    if (must_have_secrets)
        file->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (must_have_secrets && file->fd < 0)
        return fail(error, "cannot read the key log %s: %s", path, strerror(errno));
    keylog_file_refresh(file);
    /* A last line may lack its line break. */
    file->has_secrets |= keylog_add_line(keylog, buffer_bytes(&file->carry));
    if (must_have_secrets && !file->has_secrets)
        return fail(error,
                    "%s holds no TLS secrets; a key log has lines such as CLIENT_RANDOM or "
                    "SERVER_TRAFFIC_SECRET_0",
                    path);
    return true;
}

void keylog_file_close(KeylogFile *file)
{
    if (file->fd >= 0)
        close(file->fd);
    buffer_free(&file->carry);
}
