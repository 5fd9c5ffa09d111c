#include "analyzer/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_STEP = 64 * 1024,
};

bool file_read(const char *path, size_t limit, Buffer *content, Error *error)
{
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : 1;
    while (count > 0 && content->size <= limit) {
        count = read(fd, buffer_room(content, READ_STEP), READ_STEP);
        content->size += (size_t)GREATER(count, 0);
    }
    if (count < 0)
        fail(error, "cannot read %s: %s", path, strerror(errno));
    else if (count > 0)
        fail(error, "%s is over the limit of %zu bytes", path, limit);
    if (fd >= 0)
        close(fd);
    return count == 0;
}

bool write_fully(int fd, Bytes bytes)
{
    while (bytes.size) {
        ssize_t count = write(fd, bytes.data, bytes.size);
        if (count < 0 && errno != EINTR)
            return false;
        bytes = bytes_skip(bytes, (size_t)GREATER(count, 0));
    }
    return true;
}

static bool write_and_close(int fd, Bytes content)
{
    if (fd < 0)
        return false;
    bool written = write_fully(fd, content);
    int cause = errno;
    if (close(fd) != 0)
        return false;
    errno = cause;
    return written;
}

/* Allocates nothing and holds signals back, so no way out can leave the temporary file behind. */
static bool replace(const char *target, const struct stat *old, Bytes content)
{
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.%ld.tmp", target, (long)getpid()) >=
        (int)sizeof temporary) {
        errno = ENAMETOOLONG;
        return false;
    }
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int fd =
        open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? old->st_mode & 0777 : 0666);
    bool done = write_and_close(fd, content) && rename(temporary, target) == 0;
    int cause = errno;
    if (!done && fd >= 0)
        unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    errno = cause;
    return done;
}

bool file_write(const char *path, Bytes content, Error *error)
{
    char target[PATH_MAX];
    struct stat old;
    bool done;
    if (strcmp(path, "-") == 0)
        done = write_fully(STDOUT_FILENO, content);
    else if (stat(path, &old) != 0)
        done = replace(path, nullptr, content);
    else if (S_ISREG(old.st_mode))
        done = realpath(path, target) && replace(target, &old, content);
    else
        done = write_and_close(open(path, O_WRONLY | O_CLOEXEC), content);
    return done || fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool folder_make(const char *path, Error *error)
{
    char *partial = memory_copy(bytes_of_text(path));
    for (char *slash = *partial ? strchr(partial + 1, '/') : nullptr; slash;
         slash = strchr(slash + 1, '/')) {
        *slash = 0;
        (void)mkdir(partial, 0777); /* the last one says what is wrong */
        *slash = '/';
    }
    free(partial);
    struct stat found;
    if (mkdir(path, 0777) == 0 ||
        (errno == EEXIST && stat(path, &found) == 0 && S_ISDIR(found.st_mode)))
        return true;
    return fail(error, "cannot make the folder %s: %s", path, strerror(errno));
}

bool file_is_same(const char *a, const char *b)
{
    struct stat left, right;
    if (stat(a, &left) != 0 || stat(b, &right) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(left.st_mode) && left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

const char *scratch_folder()
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

int scratch_file_open(Error *error)
{
    Buffer path = {};
    buffer_printf(&path, "%s/spritecap-XXXXXX", scratch_folder());
    int fd = mkostemp((char *)buffer_text(&path), O_CLOEXEC);
    if (fd < 0)
        fail(error, "cannot make a file in %s (set TMPDIR to use another folder): %s",
             scratch_folder(), strerror(errno));
    else
        unlink(buffer_text(&path));
    buffer_free(&path);
    return fd;
}

bool private_folder_make(Buffer *path, Error *error)
{
    buffer_printf(path, "%s/spritecap-fuzz-XXXXXX", scratch_folder());
    buffer_text(path);
    if (mkdtemp((char *)path->data))
        return true;
    fail(error, "cannot make a folder in %s: %s", scratch_folder(), strerror(errno));
    buffer_free(path);
    return false;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

void private_folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
