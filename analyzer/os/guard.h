/* Knows every file that a command reads, so that none of its outputs replaces one. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/table.h"

typedef struct {
    Table files;                /* by device and inode, which links and other spellings share */
    ARRAY(const char *) absent; /* such as a key log that a browser has yet to make */
} Guard;

Guard guard_new();
void guard_free(Guard *guard);

/* `path` may be null, and must outlast the guard. "-" is standard input. */
void guard_add(Guard *guard, const char *path);
/* Returns whether the file is new to the guard. */
bool guard_add_open(Guard *guard, int fd);

/* False, with the reason, if writing `path` would destroy an input. "-" is standard output. */
bool guard_allows(const Guard *guard, const char *path, Error *error);
