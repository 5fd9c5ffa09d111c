/* A Tree as the fields of the detail pane. */
#pragma once

#include "dissect/codec/tree.h"
#include "dissect/records/field.h"
#include "dissect/records/payload.h"

enum {
    /* For `listed_scalars`. A longer array of numbers is one field. */
    MOST_NUMBERS_LISTED = 64,
};

/* Text that is not in the tree's bytes as it stands is shown as it is written there. `rule` may be
 * null. */
void tree_list_fields(const Tree *tree, const Node *node, Bytes name, const KeyRule *rule,
                      Fields *fields);
