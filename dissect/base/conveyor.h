/* Takes events from the thread that owns a crew to a helper, which handles them in order while the
 * owner goes on. Without a helper, and at first, each is handled at once. Either way the handlers
 * see the same, as long as the owner settles before it touches what they do. */
#pragma once

#include "dissect/base/crew.h"

enum {
    LARGEST_EVENT = 64,
};

typedef struct {
    size_t size; /* up to LARGEST_EVENT */
    void (*handle)(const void *event, Bytes bytes);
} EventType;

/* Does ahead of time some of the work that an event's bytes will need, when the owner would else
 * wait. It runs beside the handlers, and no result may depend on it. */
typedef struct {
    void (*look)(void *context, Bytes bytes);
    void *context;
} Foresight;

typedef struct Conveyor Conveyor;

Conveyor *conveyor_new(Crew crew);
void conveyor_free(Conveyor *conveyor);

/* Gives room for an event, which the caller fills in and then commits. The bytes need last no
 * longer than that. */
void *conveyor_begin(Conveyor *conveyor, const EventType *type, Bytes bytes);
void conveyor_commit(Conveyor *conveyor);

/* Returns once every event has been handled. */
void conveyor_settle(Conveyor *conveyor);

/* A handler may call it. The foresight must stay until the conveyor is settled for the last time.
 */
void conveyor_set_foresight(Conveyor *conveyor, const Foresight *foresight);
