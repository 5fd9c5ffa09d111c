/* An HTTP body, which is read only in case it is a map. */
#pragma once

#include "dissect/base/decoder.h"
#include "dissect/session.h"

typedef struct Body Body;

/* `coding` is the Content-Encoding. The body belongs to the session's present path. */
Body *body_begin(Session *session, Direction from, Bytes coding);
void body_feed(Body *body, Bytes piece);

/* Frees the body. Unless it is `whole`, the recording is to blame for what a map lacks. */
void body_end(Body *body, Stamp stamp, bool whole);
