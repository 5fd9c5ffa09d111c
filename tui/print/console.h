/* Standard output, messages and progress on standard error, and signals. */
#pragma once

#include "dissect/base/buffer.h"
#include "tui/cli/command.h"

/* Sets the locale and the signal handlers. */
void console_start();

/* The signal that asked for a stop (SIGINT, SIGTERM or SIGHUP), or 0. A second one exits at once,
 * after calling `before_exit`, which must be safe in a signal handler and may be null. */
int console_interrupted();
void console_on_forced_exit(void (*before_exit)(void));

/* From now on the first signal exits at once with this code, unless that is EXIT_FINE. It is for
 * work whose libraries cannot be stopped, and whose files appear whole or not at all. */
void console_exit_on_signal(Exit code);

/* Pulled by such a signal. */
Brake console_brake();

/* What is added here goes to standard output. A failed write exits with 2. */
Buffer *console_out();
void console_flush();
void console_flush_if_full();

/* "spritecap: ..." on standard error, with control characters escaped. */
[[gnu::format(printf, 1, 2)]]
void say(const char *format, ...);

/* Says the error and returns EXIT_UNUSABLE. */
Exit refuse(const Error *error);

/* One line that rewrites itself, shown only on a terminal and only once a run is slow. It is cheap
 * to call often. `fraction` is below 0 where it is unknown. */
void progress_show(const char *what, double fraction);
void progress_clear();

/* For a run that has ended. Says so if it was stopped before all of it was read. */
void console_note_stop(const Run *run);

/* A command's code, but never 0 after that. A signal that ends a live input is its ordinary end. */
Exit console_exit_code(Exit code);

/* Whether someone is at a terminal, waiting for live traffic. */
bool run_is_watched(const Run *run);

/* For a URL that is left once its init is whole: says that no play was seen. */
void say_if_no_play(const InputOptions *input);

/* For commands that show no findings: says so if there may be more than their rows show. */
void warn_of_unshown(const Run *run);

/* Reads a whole input into a sink, with progress, and stops early on a signal. `*run` is set
 * before the sink is first called, and the caller frees it. Says why on failure. */
bool read_input(const InputOptions *input, Sink sink, Run **run);

/* The same for a command that has no use for half of a file. A signal then exits at once, from the
 * start or from the end of a live input on. */
bool read_whole_input(const InputOptions *input, Sink sink, Run **run, Exit on_signal);
