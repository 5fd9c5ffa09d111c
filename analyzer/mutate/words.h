/* A command line as a list of arguments. No shell ever sees it. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"

typedef ARRAY(char *) Words;

/* Splits at white space. Quotes and backslashes work as in a shell, and nothing is expanded. */
bool words_split(const char *line, Words *words, Error *error);

/* A copy that ends with NULL, with `path` for each "{}", or after the last word if there is none.
 */
Words words_with_path(const Words *words, const char *path);

void words_free(Words *words);
