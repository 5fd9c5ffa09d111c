/* Takes each frame down to its TCP segment or UDP datagram, and enters every other in the account.
 */
#pragma once

#include "dissect/capture/ip.h"
#include "dissect/session/dissector.h"

void capture_frame(Dissector *dissector, const Frame *frame);

/* For what is already out of its frame. */
void capture_segment(Dissector *dissector, const Segment *segment);
void capture_udp(Dissector *dissector, const UdpDatagram *udp);

/* Tells a live dissector that time has passed, so that it stops waiting for what is not coming. */
void capture_tick(Dissector *dissector, Nanos now);

/* The input has ended: delivers what was held back and closes every connection. */
void capture_finish(Dissector *dissector);
