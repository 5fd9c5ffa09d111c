/* An HTTP body, which is read only in case it is a map. */
#pragma once

#include "dissect/session/inlet.h"
#include "dissect/transport/http_head.h"

typedef struct HttpBody HttpBody;

/* The body belongs to the session's present path. */
HttpBody *body_begin(Inlet *inlet, Direction from, const HttpHead *head);
void body_feed(HttpBody *body, Bytes piece);

typedef enum {
    BODY_WHOLE,
    BODY_CUT,     /* what was fed is its true start */
    BODY_DAMAGED, /* the recorder changed it or left it out, so not even its start can be trusted */
} BodyEnd;

/* Frees the body. Unless it is whole, the recording is to blame for what a map lacks. */
void body_end(HttpBody *body, Stamp stamp, BodyEnd end);
