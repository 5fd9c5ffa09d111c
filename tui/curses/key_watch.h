/* A thread between the terminal and curses, so that `q` and signals are answered while the view is
 * deep in one huge packet or picture. It passes every key on, and if the view does not come to a
 * `q` or a signal in time, it ends the process. */
#pragma once

/* Returns the descriptor to read keys from, or -1. `restore` must be safe on another thread. */
int key_watch_start(int terminal, void (*restore)(void));

/* Call it once that descriptor is closed. */
void key_watch_stop();

typedef struct {
    bool typing;        /* `q` is a letter of an answer */
    bool may_quit;      /* nothing would be lost by ending at `q` */
    bool may_interrupt; /* likewise at a signal */
} KeyWatchState;

/* The view has answered every key so far, and goes on. */
void key_watch_report(KeyWatchState state);

/* Whether a `q` waits for its turn. */
bool key_watch_saw_quit();
