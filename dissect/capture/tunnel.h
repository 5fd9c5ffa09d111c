/* Datagrams inside datagrams, as cluster nodes and mirror ports see them. */
#pragma once

#include "dissect/capture/ip.h"

/* Returns false if the datagram is no tunnel. Else `found` says what it holds, and if that is a
 * datagram, it takes the outer one's place. */
bool tunnel_open(Datagram *datagram, Found *found);
