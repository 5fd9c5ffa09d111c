/* A file that is one payload: a map, or a packet as bytes or as pasted text. */
#pragma once

#include "analyzer/input/input_options.h"

typedef struct Payload Payload;

Payload *payload_new(const InputOptions *options, Dissector *dissector, Bytes head);
void payload_free(Payload *payload);

/* False once it cannot be any of them. */
bool payload_feed(Payload *payload, Bytes piece);

/* The error completes a sentence that starts with the file's name. */
bool payload_finish(Payload *payload, Error *error);
