/* The part of a message that is written in JSON or MessagePack, and what its keys mean. */
#pragma once

#include "dissect/base/bytes.h"

typedef enum {
    MUST_BE_ANYTHING, /* or else it is checked elsewhere */
    MUST_BE_NUMBER,
    MUST_BE_BOOLEAN,
    MUST_BE_TEXT,
    MUST_BE_VECTOR,     /* three numbers */
    MUST_BE_QUATERNION, /* four */
    MUST_BE_COLOR,      /* three from 0 to 255 */
    MUST_BE_OBJECT,
    MUST_BE_OBJECTS, /* an array of them */
} Requirement;

/* A list of them ends with one without a meaning, and has the required ones first. */
typedef struct KeyRule {
    char key[4]; /* "?" is any one letter or digit */
    const char *meaning;
    Requirement value;
    bool is_required;
    const struct KeyRule *members; /* of the object, or of each in the array; may be null */
} KeyRule;

/* Null for a key that the list lacks. The list may be null. */
const KeyRule *key_rule_find(const KeyRule *rules, Bytes key);

typedef struct Tree Tree;

typedef struct {
    Bytes name;          /* of its message, or else of that one's type */
    const KeyRule *rule; /* may be null */
    const Tree *tree;
    uint32_t node;
    uint32_t message_offset;
} MessagePayload;

typedef void PayloadVisitor(void *context, const MessagePayload *payload);
