/* Findings that differ only in their numbers, counted as one. */
#pragma once

#include "dissect/base/table.h"
#include "dissect/base/text.h"
#include "dissect/records/sink.h"

typedef struct {
    uint64_t key;
    Finding first;
    uint64_t count;
    size_t order;
} FindingGroup;

typedef struct {
    Table groups;
    bool by_connection;
    Buffer folded;
} FindingGroups;

FindingGroups finding_groups_new(bool by_connection);
void finding_groups_free(FindingGroups *groups);

const FindingGroup *finding_groups_add(FindingGroups *groups, const Finding *finding);

/* A sink that adds all findings but other servers'. */
Sink finding_groups_sink(FindingGroups *groups);

/* Errors first, and else in the order in which they were found. */
void finding_groups_sort(FindingGroups *groups);

/* "error sprite.bad-zlib, 12 times, first at conn 1, frame 9, packet 2, offset 622: ...". */
void finding_group_describe(Buffer *out, const FindingGroup *group);

/* "2 errors, 1 warning", or "no findings". Takes counts by Severity. */
Phrase findings_in_words(const uint64_t counts[3]);
