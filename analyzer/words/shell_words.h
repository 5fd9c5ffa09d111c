/* Splits lines into words as a shell does, with quotes and comments but no expansion. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"

typedef ARRAY(char *) Words;

/* Takes a line off `text`, with those that a backslash joins to it, and counts them in `*lines`.
 * Adds its words. */
bool words_take_line(Bytes *text, Words *words, unsigned *lines, Error *error);

/* Adds the words of all lines. */
bool words_split(const char *text, Words *words, Error *error);

/* A copy that ends with null, with `path` for each "{}", or else after the last word. */
Words words_with_path(const Words *words, const char *path);

void words_free(Words *words);
