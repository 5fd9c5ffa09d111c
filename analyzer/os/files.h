/* Reading and writing whole files. An output appears under its name whole, or not at all. */
#pragma once

#include <stdio.h>

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"

/* Refuses a file of more than `limit` bytes. "-" is standard input. */
bool file_read(const char *path, size_t limit, Buffer *content, Error *error);

/* Writes beside the target and renames. A device or a pipe is written directly, and "-" is
 * standard output. */
bool file_write(const char *path, Bytes content, Error *error);

/* Makes the folder and its parents, unless it is there. */
bool folder_make(const char *path, Error *error);

/* Whether both paths lead to one file, or will once it is made. */
bool file_is_same(const char *a, const char *b);

/* $TMPDIR, or else /var/tmp, which unlike /tmp is not in memory. */
const char *scratch_folder();

/* Returns a file there that has no name and so goes with the process, or -1. */
int scratch_file_open(Error *error);

/* Makes a new folder of the user's own there, and adds its name to `path`. */
bool private_folder_make(Buffer *path, Error *error);
void private_folder_remove(const char *path); /* with all that is in it */

/* Writes all of `bytes`, or sets errno. */
bool write_fully(int fd, Bytes bytes);
