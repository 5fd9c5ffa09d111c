/* The table of QUIC connections: which one a UDP datagram belongs to, and when each is let go.
 *
 * A connection id goes before addresses, so that a client may move, and two connections may share
 * their sockets. Any other UDP is entered in the account as not read.
 */
#pragma once

#include "dissect/capture/ip.h"

typedef struct QuicFlows QuicFlows;

QuicFlows *quic_flows_new(Dissector *dissector);
void quic_flows_free(QuicFlows *flows);

void quic_flows_add(QuicFlows *flows, const UdpDatagram *udp);
void quic_flows_tick(QuicFlows *flows, Stamp now);

/* In the order in which they were opened. */
void quic_flows_close_all(QuicFlows *flows);
