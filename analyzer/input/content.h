/* One file's bytes: tells from its start what it is, unwraps it, and reads it into a dissector. */
#pragma once

#include "analyzer/input/input_options.h"

typedef struct Content Content;

/* `name` is for messages. `path` is null unless it is a file in a folder. */
Content *content_new(const InputOptions *options, Dissector *dissector, const char *name,
                     const char *path);
void content_free(Content *content);

/* Does a bounded amount of work and advances `bytes`. False means that reading on is of no use. */
bool content_feed(Content *content, Bytes *bytes);

/* False if the file is empty or not recognised. With `stopped`, it is not to blame for ending. */
bool content_finish(Content *content, bool stopped, Error *error);
