/* Other programs, each in a process group of its own. */
#pragma once

#include <signal.h>

#include "analyzer/words/error.h"

/* `streams` become its standard input, output and error, and -1 stands for /dev/null. It leaves no
 * core file. Returns 0 on failure. */
pid_t child_start(char *const *arguments, const int streams[3], Error *error);

/* Whether it has ended, and how. It stays a zombie, so that its id can be no one else's. */
bool child_has_ended(pid_t pid, siginfo_t *end);

/* Kills its group, and reaps it. */
void child_release(pid_t pid);
