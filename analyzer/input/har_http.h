/* The HTTP side of a HAR entry: its time, its headers and its body. */
#pragma once

#include "analyzer/input/har_files.h"
#include "dissect/codec/json_tree.h"
#include "dissect/session/inlet.h"
#include "dissect/transport/http_head.h"

/* Its startedDateTime, or 0. */
Nanos har_start_time(const JsonNode *entry);

/* Takes a `request` or a `response`. The caller frees the result. */
HttpHead har_head(const JsonNode *message);

void har_read_body(Inlet *inlet, const JsonNode *entry, const HarFiles *files, Stamp stamp);
