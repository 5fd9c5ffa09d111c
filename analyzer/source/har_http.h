/* The HTTP side of a HAR entry: its time, its headers and its body. */
#pragma once

#include "analyzer/source/har_files.h"
#include "dissect/base/json_tree.h"
#include "dissect/net/http_head.h"
#include "dissect/session.h"

/* Its startedDateTime, or 0. */
Nanos har_start_time(const JsonNode *entry);

/* Takes a `request` or a `response`. The caller frees the result. */
HttpHead har_head(const JsonNode *message);

void har_read_body(Session *session, const JsonNode *entry, const HarFiles *files, Stamp stamp);
