#include "analyzer/os/guard.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/os/files.h"

typedef struct {
    uint64_t key[2];
} Identity;

static Identity identity_of(const struct stat *file)
{
    return (Identity){{file->st_dev, file->st_ino}};
}

Guard guard_new()
{
    return (Guard){TABLE_OF(Identity)};
}

void guard_free(Guard *guard)
{
    table_clear(&guard->files);
    free(guard->absent.items);
}

static void add_file(Guard *guard, const struct stat *file)
{
    Identity identity = identity_of(file);
    if (S_ISREG(file->st_mode))
        table_obtain(&guard->files, &identity, nullptr);
}

bool guard_add_open(Guard *guard, int fd)
{
    struct stat file;
    size_t known = guard->files.count;
    if (fstat(fd, &file) == 0)
        add_file(guard, &file);
    return guard->files.count > known;
}

void guard_add(Guard *guard, const char *path)
{
    struct stat file;
    if (!path)
        return;
    if (strcmp(path, "-") == 0)
        guard_add_open(guard, STDIN_FILENO);
    else if (stat(path, &file) == 0)
        add_file(guard, &file);
    else
        PUSH(guard->absent, path);
}

static bool is_input(const Guard *guard, const char *path)
{
    FOR_EACH (absent, guard->absent)
        if (file_is_same(path, *absent))
            return true;
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    Identity identity = identity_of(&file);
    return table_find(&guard->files, &identity) != nullptr;
}

bool guard_allows(const Guard *guard, const char *path, Error *error)
{
    if (strcmp(path, "-") == 0 || !is_input(guard, path))
        return true;
    return fail(error, "writing %s would overwrite an input", path);
}
