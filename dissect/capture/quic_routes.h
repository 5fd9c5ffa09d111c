/* The connection ids and the pairs of sockets that lead to each QUIC connection. */
#pragma once

#include "dissect/base/table.h"
#include "dissect/capture/ip.h"
#include "dissect/transport/quic/packet.h"

typedef struct QuicFlow QuicFlow;

/* An id, or a source and a destination. Whichever it is not is zero. */
typedef struct {
    Socket sockets[2];
    uint8_t id[QUIC_LONGEST_ID];
    uint16_t id_size;
} RouteKey;

/* One connection's part of the table. It must not move once it has routes. */
typedef struct {
    QuicFlow *flow;
    Socket server;
    RouteKey client_id;   /* its first */
    size_t id_sizes[2];   /* by Direction: of the latest that packets may be sent to */
    ARRAY(RouteKey) keys; /* the oldest first */
} RouteOwner;

typedef struct {
    RouteOwner *owner; /* null if there is no route */
    Direction from;
    size_t id_size;
    bool is_by_id;
    bool has_sockets; /* they lead to the same owner */
} Route;

enum {
    RECENT_ROUTES = 256,
};

/* Where the last short packet between two ports went. It holds until the routes change. */
typedef struct {
    Socket source, destination;
    uint8_t id[QUIC_LONGEST_ID];
    uint64_t changes;
    Route route;
} RecentRoute;

typedef struct {
    Table routes;
    uint32_t id_sizes; /* a bit for each that has occurred */
    uint64_t changes;
    RecentRoute recent[RECENT_ROUTES];
} QuicRoutes;

QuicRoutes quic_routes_new();
void quic_routes_free(QuicRoutes *routes);

RouteOwner route_owner_new(QuicFlow *flow, const Socket *server, Bytes client_id);
bool route_owner_has_client_id(const RouteOwner *owner, Bytes id);

/* These two return whether the route is new. Past 64 of them, an owner's oldest is forgotten. */
bool quic_routes_add_id(QuicRoutes *routes, RouteOwner *owner, Direction from, Bytes id);
bool quic_routes_add_sockets(QuicRoutes *routes, RouteOwner *owner, Direction from,
                             const UdpDatagram *udp);

void quic_routes_forget(QuicRoutes *routes, RouteOwner *owner);

Route quic_routes_find(QuicRoutes *routes, const UdpDatagram *udp);
