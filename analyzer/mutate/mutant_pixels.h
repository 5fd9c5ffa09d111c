/* The right pixels of a valid mutant of Sprite v1's server packets. */
#pragma once

#include "analyzer/mutate/batch.h"

/* Sets `traits`, as far as its messages can be framed, and for a valid one `crcs`. */
void mutant_survey(Mutant *mutant);

/* The picture of one of its `crcs`. The caller frees it. */
Image mutant_picture(const Mutant *mutant, size_t index);
