/* Takes each frame down to its TCP segment, and enters every other in the account. */
#pragma once

#include "dissect/session/dissector.h"
#include "dissect/transport/segment.h"

void capture_frame(Dissector *dissector, const Frame *frame);

/* For a segment that is already out of its frame. */
void capture_segment(Dissector *dissector, const Segment *segment);

/* Tells a live dissector that time has passed, so that it stops waiting for what is not coming. */
void capture_tick(Dissector *dissector, Nanos now);

/* The input has ended: delivers what was held back and closes every connection. */
void capture_finish(Dissector *dissector);
