/* Reads JSON and MessagePack into a Tree. */
#pragma once

#include "dissect/codec/json.h"
#include "dissect/codec/msgpack.h"
#include "dissect/codec/tree.h"

/* Reads the next value, which has `depth` arrays and objects around it. The tree is sound unless
 * the unpacker has failed. */
void tree_read_next(Tree *tree, Unpacker *unpacker, unsigned depth);

/* These two return whether the bytes are one whole array or object. `allowance` may be null. */
bool tree_read_msgpack(Tree *tree, Bytes bytes, Allowance *allowance);
bool tree_read_json(Tree *tree, Bytes bytes, Allowance *allowance);

/* The same, in either format, and without keeping the tree. */
bool bytes_are_document(Bytes bytes);
