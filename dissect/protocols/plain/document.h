/* One packet of JSON, MessagePack or Socket.IO: its name, and its payloads. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/text.h"
#include "dissect/codec/tree.h"
#include "dissect/records/records.h"

/* Returns whether the packet holds a whole array or object in this notation. */
bool document_read(Tree *tree, const Packet *packet, Notation notation, Allowance *allowance);

/* Of a document that was read. False if it has none. `key` is --name-key, or null. The name may be
 * in `digits`. */
bool document_name(const Tree *tree, const Packet *packet, const char *key, Phrase *digits,
                   Bytes *name);

/* The payload of [name, value] is the value. A Socket.IO event has one for each argument, and the
 * second is named "name(2)". */
void document_visit_payloads(const Tree *tree, const Packet *packet, PayloadVisitor *visit,
                             void *context);
