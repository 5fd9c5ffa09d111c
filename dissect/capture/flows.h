/* The table of TCP connections: which one a segment belongs to, and when each is let go. */
#pragma once

#include "dissect/capture/ip.h"

typedef struct Flows Flows;

Flows *flows_new(Dissector *dissector);
void flows_free(Flows *flows);

void flows_add(Flows *flows, const Segment *segment);
void flows_tick(Flows *flows, Nanos now);

/* In the order in which they were opened. */
void flows_close_all(Flows *flows);
