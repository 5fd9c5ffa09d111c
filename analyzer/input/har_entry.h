/* One entry of a HAR file, as a connection. Its packets may come before the request that names
 * their path, and then wait on disk. */
#pragma once

#include "analyzer/input/har_files.h"
#include "analyzer/words/error.h"
#include "dissect/codec/json_tree.h"
#include "dissect/session/dissector.h"

typedef struct HarEntry HarEntry;

HarEntry *har_entry_new(Dissector *dissector, const HarFiles *files);

/* The entry has a list of messages, which may be empty. */
void har_entry_open_list(HarEntry *entry);

/* `kept` holds the entry's other members, as far as they have been read. */
bool har_entry_add_message(HarEntry *entry, const JsonNode *kept, const JsonNode *message,
                           Error *error);

/* Frees the entry. */
bool har_entry_end(HarEntry *entry, const JsonNode *kept, bool whole, Error *error);
