/* Taking over the terminal, reading keys, and giving it back on every way out. */
#pragma once

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>

#include "analyzer/words/error.h"
#include "dissect/records/records.h"

/* A key is a character, or one of these, or SPECIAL() of a curses KEY_ code. */
enum {
    NO_PRESS = 0,
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_WHEEL_UP = -1,
    PRESS_WHEEL_DOWN = -2,
};

#define SPECIAL(code) (-(code))
#define CONTROL(letter) ((letter) & 0x1f)

/* False, with the reason, if there is no terminal to take over. */
bool terminal_check(Error *error);

/* Keys come from /dev/tty, so standard input is free to carry a capture. */
bool terminal_open(Error *error);
void terminal_close();

/* Does not wait. */
int terminal_key();

/* Waits for a key, a signal, or `fd`, which may be -1. False once the terminal is gone. */
bool terminal_wait(int fd, Nanos most);
