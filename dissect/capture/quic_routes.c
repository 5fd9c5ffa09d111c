#include "dissect/capture/quic_routes.h"

enum {
    MOST_ROUTES = 64,
    /* A shorter id may be another connection's too, or match other UDP by chance. */
    SHORTEST_UNIQUE_ID = 6,
};

typedef struct {
    RouteKey key;
    RouteOwner *owner;
    Direction from;
} RouteEntry;

QuicRoutes quic_routes_new()
{
    return (QuicRoutes){TABLE_OF(RouteEntry)};
}

void quic_routes_free(QuicRoutes *routes)
{
    table_clear(&routes->routes);
}

static RouteKey key_of_id(Bytes id)
{
    assert(id.size <= QUIC_LONGEST_ID);
    RouteKey key = {.id_size = (uint16_t)id.size};
    memcpy(key.id, id.data, id.size);
    return key;
}

RouteOwner route_owner_new(QuicFlow *flow, const Socket *server, Bytes client_id)
{
    return (RouteOwner){flow, *server, key_of_id(client_id)};
}

bool route_owner_has_client_id(const RouteOwner *owner, Bytes id)
{
    return bytes_equal(bytes_of(owner->client_id.id, owner->client_id.id_size), id);
}

static void remove_key(QuicRoutes *routes, const RouteOwner *owner, const RouteKey *key)
{
    routes->changes++;
    const RouteEntry *entry = table_find(&routes->routes, key);
    if (entry && entry->owner == owner)
        table_remove(&routes->routes, key);
}

static bool add_key(QuicRoutes *routes, RouteOwner *owner, Direction from, RouteKey key)
{
    RouteEntry *entry = table_obtain(&routes->routes, &key, nullptr);
    if (entry->owner == owner)
        return false;
    entry->owner = owner;
    entry->from = from;
    routes->changes++;
    PUSH(owner->keys, key);
    if (owner->keys.count <= MOST_ROUTES)
        return true;
    /* Sockets stay longer than ids, since a direction without ids has nothing else. */
    RouteKey *oldest = owner->keys.items;
    while ((oldest->id_size == 0) != (key.id_size == 0))
        oldest++;
    remove_key(routes, owner, oldest);
    memmove(oldest, oldest + 1, (size_t)(&LAST(owner->keys) - oldest) * sizeof key);
    owner->keys.count--;
    return false;
}

bool quic_routes_add_id(QuicRoutes *routes, RouteOwner *owner, Direction from, Bytes id)
{
    routes->changes++;
    owner->id_sizes[from] = id.size;
    if (id.size == 0)
        return false;
    routes->id_sizes |= 1U << id.size;
    return add_key(routes, owner, from, key_of_id(id));
}

bool quic_routes_add_sockets(QuicRoutes *routes, RouteOwner *owner, Direction from,
                             const UdpDatagram *udp)
{
    add_key(routes, owner, opposite(from), (RouteKey){{udp->destination, udp->source}});
    return add_key(routes, owner, from, (RouteKey){{udp->source, udp->destination}});
}

void quic_routes_forget(QuicRoutes *routes, RouteOwner *owner)
{
    FOR_EACH (key, owner->keys)
        remove_key(routes, owner, key);
    free(owner->keys.items);
}

/* `known` is where the sockets lead, or null. */
static Route find_id(const QuicRoutes *routes, const UdpDatagram *udp, Bytes id,
                     const RouteEntry *known)
{
    RouteKey key = key_of_id(id);
    const RouteEntry *entry = id.size ? table_find(&routes->routes, &key) : nullptr;
    if (!entry)
        return (Route){};
    bool has_sockets = known && known->owner == entry->owner;
    if (id.size < SHORTEST_UNIQUE_ID && !has_sockets &&
        (known || !socket_equal(&udp->destination, &entry->owner->server)))
        return (Route){};
    /* Some ends choose the same id as their peer. */
    return (Route){entry->owner, has_sockets ? known->from : entry->from, id.size, true,
                   has_sockets};
}

static Route find_short_id(const QuicRoutes *routes, const UdpDatagram *udp,
                           const RouteEntry *known)
{
    Bytes rest = bytes_skip(udp->payload, 1);
    Route route = {};
    assert(!known || known->owner);
    if (known && known->owner->id_sizes[known->from] == 0)
        return route;
    for (size_t size = 1; size <= QUIC_LONGEST_ID && size <= rest.size && !route.owner; size++)
        if (routes->id_sizes >> size & 1)
            route = find_id(routes, udp, bytes_head(rest, size), known);
    return route;
}

static Route look_up(const QuicRoutes *routes, const UdpDatagram *udp)
{
    const RouteEntry *known =
        table_find(&routes->routes, &(RouteKey){{udp->source, udp->destination}});
    QuicPacket packet;
    Route route = {};
    if (!quic_has_long_header(udp->payload))
        route = find_short_id(routes, udp, known);
    else if (quic_packet_read(udp->payload, 0, &packet))
        route = find_id(routes, udp, packet.destination_id, known);
    if (route.owner || !known)
        return route;
    assert(known->owner);
    return (Route){known->owner, known->from, known->owner->id_sizes[known->from],
                   .has_sockets = true};
}

static bool still_holds(const QuicRoutes *routes, const RecentRoute *recent, const UdpDatagram *udp)
{
    return recent->route.owner && recent->changes == routes->changes &&
           socket_equal(&recent->source, &udp->source) &&
           socket_equal(&recent->destination, &udp->destination) &&
           bytes_start_with(bytes_skip(udp->payload, 1),
                            bytes_of(recent->id, recent->route.id_size));
}

Route quic_routes_find(QuicRoutes *routes, const UdpDatagram *udp)
{
    if (quic_has_long_header(udp->payload))
        return look_up(routes, udp);
    RecentRoute *recent =
        &routes->recent[(udp->source.port * 3U + udp->destination.port * 5U) % RECENT_ROUTES];
    if (still_holds(routes, recent, udp))
        return recent->route;
    Route route = look_up(routes, udp);
    if (route.is_by_id || route.id_size == 0) {
        *recent = (RecentRoute){udp->source, udp->destination, .changes = routes->changes, route};
        memcpy(recent->id, udp->payload.data + 1, route.id_size);
    }
    return route;
}
