#include "analyzer/input/har_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/os/block_reader.h"
#include "dissect/base/buffer.h"

static int open_beside(const char *har_path, Bytes name)
{
    if (!har_path || name.size == 0 || bytes_contain(name, "/") || memchr(name.data, 0, name.size))
        return -1;
    const char *slash = strrchr(har_path, '/');
    Buffer path = {};
    buffer_add(&path, bytes_of(har_path, slash ? (size_t)(slash - har_path) + 1 : 0));
    buffer_add(&path, name);
    int fd = open(buffer_text(&path), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    buffer_free(&path);
    struct stat file;
    if (fd >= 0 && (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))) {
        close(fd);
        return -1;
    }
    return fd;
}

/* One file may be named a thousand times, so only its first reading adds to the allowance. */
bool har_file_read(const HarFiles *files, Bytes name, PieceReader *read, void *context)
{
    int fd = open_beside(files->har_path, name);
    if (fd < 0)
        return false;
    bool is_new = guard_add_open(files->guard, fd), whole = false;
    uint8_t *room = block_new();
    for (Bytes block; !whole && block_read(fd, room, &block);) {
        dissector_earn(files->dissector, is_new ? block.size : 0);
        allowance_spend(dissector_allowance(files->dissector), block.size);
        if (!allowance_is_open(dissector_allowance(files->dissector)))
            break;
        whole = block.size == 0;
        if (!whole)
            read(context, block);
    }
    free(room);
    close(fd);
    return whole;
}
