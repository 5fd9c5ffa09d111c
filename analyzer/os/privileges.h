/* The right to capture, and giving it up. All that is particular to Linux is behind this header. */
#pragma once

#include "analyzer/words/error.h"

/* How to get it on this system. */
const char *privileges_advice();

/* Under sudo, hands a new file to the user behind it, who could not read it otherwise. */
void privileges_give_file(int fd);

/* Becomes the user behind sudo, or else `nobody`. Root with no such user behind it keeps its id if
 * `keep_files`, since nobody could not write its output. Either way all capabilities go. */
bool privileges_drop(bool keep_files, Error *error);
