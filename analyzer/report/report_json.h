/* The JSON report: writing it, and reading it back for --merge. docs/formats.md has its keys. */
#pragma once

#include "analyzer/report/summary.h"

enum {
    REPORT_SCHEMA = 1,
    SLOW_LINK_BITS_A_SECOND = 5'000'000,
};

/* Two figures for an init. The first is from the upgrade to its last packet. */
Nanos init_duration(const Connection *connection);
Nanos init_duration_on_slow_link(const Connection *connection);

void json_put_connection(JsonWriter *json, const Connection *connection);

/* These add members to an open object: "paths", and "encodings", "unread" and "findings". */
void json_put_paths(JsonWriter *json, const Summary *summary);
void json_put_totals(JsonWriter *json, const Summary *summary);

/* Adds a report, or an earlier merge of reports. The error completes a sentence about the file. */
bool summary_add_report(Summary *summary, Bytes text, Error *error);
