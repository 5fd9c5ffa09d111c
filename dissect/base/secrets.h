/* The tokens of a request, so that they can be masked wherever they turn up again.
 *
 * Most values of a query are no tokens, and masking "red" in every label would spoil the results.
 * So a value counts if it looks like one, or if its name says that it is one.
 */
#pragma once

#include "dissect/base/needles.h"

/* Zeroed, it is empty. */
typedef struct {
    Needles tokens;
} Secrets;

void secrets_add_url(Secrets *secrets, Bytes url);

/* Takes cookies, credentials, and any header whose name says that it is a secret. */
void secrets_add_header(Secrets *secrets, Bytes name, Bytes value);

/* Takes the last word of a value such as "Bearer abc", whatever it looks like. */
void secrets_add_credential(Secrets *secrets, Bytes value);
void secrets_free(Secrets *secrets);

/* In binary data only long tokens count, since a short one could be there by chance. */
bool secrets_occur(const Secrets *secrets, Bytes bytes, bool is_text);

/* Writes '*' over them, which keeps every length and offset true. */
void secrets_mask(const Secrets *secrets, uint8_t *data, size_t size, bool is_text);

/* For data that will go on. Returns how much is settled: the rest may be the start of a token. */
size_t secrets_mask_so_far(const Secrets *secrets, uint8_t *data, size_t size, bool is_text);
