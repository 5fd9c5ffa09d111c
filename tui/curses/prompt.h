/* A line of input at the foot of the view. */
#pragma once

#include "analyzer/words/error.h"
#include "tui/curses/paint.h"

typedef struct View View;

/* Returns false, with the reason, to keep the prompt open. It may open another. */
typedef bool PromptHandler(View *view, void *context, const char *text, Error *error);

typedef struct {
    PromptHandler *handler; /* null while there is no prompt */
    void *context;
    const char *label;
    Buffer text, hint;
    size_t cursor;
    Error error;
} Prompt;

/* The caller may then add to `hint`. */
void prompt_open(Prompt *prompt, const char *label, const char *text, PromptHandler *handler,
                 void *context);
void prompt_press(View *view, Prompt *prompt, int press);

/* Takes the room for the hint or the error off the bottom of `above`. */
void prompt_draw_help(const Prompt *prompt, Box *above);

/* Leaves the terminal's cursor in the line. */
void prompt_draw(const Prompt *prompt, Box line);
void prompt_free(Prompt *prompt);
