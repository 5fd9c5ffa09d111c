#include "dissect/session/account.h"

#include "dissect/base/hash.h"
#include "dissect/base/limits.h"
#include "dissect/base/table.h"
#include "dissect/records/protocol.h"

/* A server or a path that is the game's, or an endpoint that has a complete init. */
typedef struct {
    Owner key;
    const Protocol *protocol; /* of a path */
} Known;

typedef struct {
    Owner owner;
    uint64_t cause; /* as wide as the owner, so that there is no padding */
} DebtKey;

/* What is missing if its owner turns out to be known, or with `unless_known`, if it does not. */
typedef struct {
    DebtKey key;
    bool unless_known;
    Unread unread;
    uint32_t first_after_unseen_init;
    bool may_hide_endpoint;
} Debt;

struct Account {
    Table known, debts;
    Unread unread[CAUSE_COUNT];
    bool overflowed; /* some debts of strangers were not kept */
};

Account *account_new()
{
    Account *account = NEW(Account);
    account->known = TABLE_OF(Known);
    account->debts = TABLE_OF(Debt);
    table_obtain(&account->known, &(Owner){OWNER_UNKNOWN}, nullptr);
    return account;
}

void account_free(Account *account)
{
    table_clear(&account->known);
    table_clear(&account->debts);
    free(account);
}

static Owner path_owner(const Connection *connection)
{
    return hash_bytes(connection_bare_path(connection), connection->server_owner);
}

/* An endpoint is the same on any server. */
static Owner endpoint_owner(const Connection *connection)
{
    return hash_bytes(connection_bare_path(connection), connection->init.sprites_off);
}

static bool is_known(const Account *account, Owner owner)
{
    return table_find(&account->known, &owner) != nullptr;
}

static uint32_t earlier(uint32_t a, uint32_t b)
{
    return a && (!b || a < b) ? a : b;
}

static void add_debt(Account *account, Owner owner, Cause cause, Debt debt)
{
    DebtKey key = {owner, cause};
    if (owner == OWNER_NO_GAME)
        return;
    if (account->debts.count >= LIMIT_UNREAD_SERVERS && !debt.unless_known &&
        !is_known(account, owner) && !table_find(&account->debts, &key)) {
        account->overflowed = true;
        return;
    }
    Debt *sum = table_obtain(&account->debts, &key, nullptr);
    sum->unless_known = debt.unless_known;
    unread_add(&sum->unread, debt.unread);
    sum->first_after_unseen_init =
        earlier(sum->first_after_unseen_init, debt.first_after_unseen_init);
    sum->may_hide_endpoint |= debt.may_hide_endpoint;
}

static Known *learn(Account *account, Owner owner)
{
    if (account->overflowed && !is_known(account, owner))
        add_debt(account, OWNER_UNKNOWN, CAUSE_LIMIT, (Debt){.unread = {.count = 1}});
    return table_obtain(&account->known, &owner, nullptr);
}

void account_add_game(Account *account, const Connection *connection)
{
    if (connection->server_owner != OWNER_NO_GAME)
        learn(account, connection->server_owner);
}

void account_add_path(Account *account, const Connection *connection)
{
    if (!connection->path)
        return;
    Known *path = learn(account, path_owner(connection));
    if (!path->protocol)
        path->protocol = connection->protocol;
}

bool account_is_game_server(const Account *account, const Connection *connection)
{
    return is_known(account, connection->server_owner);
}

const Protocol *account_game_at(const Account *account, const Connection *connection)
{
    const Known *path =
        connection->path ? table_find(&account->known, &(Owner){path_owner(connection)}) : nullptr;
    return path ? path->protocol : nullptr;
}

void account_skip(Account *account, Skipped skipped)
{
    Debt debt = {.unread = {1, skipped.bytes},
                 .first_after_unseen_init = skipped.next_connection,
                 .may_hide_endpoint = true};
    unread_add(&account->unread[skipped.cause], debt.unread);
    add_debt(account, skipped.ends[0], skipped.cause, debt);
    add_debt(account, skipped.ends[1], skipped.cause, debt);
}

void account_excuse(Account *account, const Connection *connection)
{
    add_debt(account, connection->server_owner, CAUSE_LATE_GAME,
             (Debt){.unread = {1, 0, connection->id}});
}

/* Whether what it lacks may be the init of a player, or the path that it belongs to. */
static bool may_hide_init(const Connection *connection)
{
    Cause cause = connection->ledger.cause;
    if (!connection->path)
        return true;
    if (connection->protocol->game)
        return connection->init.state == INIT_INCOMPLETE;
    return connection->transport == TRANSPORT_MULTIPLEXED_HTTP || cause == CAUSE_NO_MESSAGES;
}

static void enter_unread(Account *account, const Connection *connection)
{
    Cause cause = connection->ledger.cause;
    Debt debt = {.unread = {1, ledger_unread(&connection->ledger), connection->id}};
    if (may_hide_init(connection)) {
        /* One whose opening was missed may be older than any other. */
        debt.first_after_unseen_init = connection->opening_missed ? 1 : connection->id + 1;
        debt.may_hide_endpoint = !connection->protocol->game;
    }
    unread_add(&account->unread[cause], debt.unread);
    add_debt(account, connection->game ? OWNER_UNKNOWN : connection->server_owner, cause, debt);
    if (!connection->game)
        add_debt(account, connection->other_owner, cause, debt);
}

/* It was read as plain WebSocket, which is not enough if its path is a game's. */
static void enter_unjudged(Account *account, const Connection *connection)
{
    const Traffic *traffic = connection->traffic;
    if (!connection->path ||
        (traffic[FROM_SERVER].count + traffic[FROM_CLIENT].count == 0 && !connection->missing))
        return;
    add_debt(account, path_owner(connection), CAUSE_LATE_GAME,
             (Debt){.unread = {1, traffic[FROM_SERVER].bytes + traffic[FROM_CLIENT].bytes,
                               connection->id},
                    .first_after_unseen_init = connection->id + 1});
}

static void enter_init(Account *account, const Connection *connection)
{
    const Init *init = &connection->init;
    if (init->state == INIT_COMPLETE)
        table_obtain(&account->known, &(Owner){endpoint_owner(connection)}, nullptr);
    if (!init->stops_short || connection->missing)
        return;
    Debt debt = {.unread = {1, 0, connection->id},
                 .unless_known = connection_left_init(connection)};
    add_debt(account, debt.unless_known ? endpoint_owner(connection) : OWNER_UNKNOWN,
             CAUSE_UNFINISHED_INIT, debt);
}

void account_close(Account *account, const Connection *connection)
{
    if (connection->ledger.cut_off)
        unread_add(&account->unread[CAUSE_CUT_OFF],
                   (Unread){1, connection->ledger.cut_off, connection->id});
    if (connection->missing)
        enter_unread(account, connection);
    if (connection->protocol->dissect && !connection->protocol->game)
        enter_unjudged(account, connection);
    enter_init(account, connection);
}

Balance account_balance(const Account *account)
{
    Balance balance = {};
    memcpy(balance.unread, account->unread, sizeof balance.unread);
    for (size_t i = 0; i < account->debts.count; i++) {
        const Debt *debt = table_at(&account->debts, i);
        if (is_known(account, debt->key.owner) == debt->unless_known)
            continue;
        unread_add(&balance.missing[debt->key.cause], debt->unread);
        balance.first_after_unseen_init =
            earlier(balance.first_after_unseen_init, debt->first_after_unseen_init);
        balance.may_hide_endpoint |= debt->may_hide_endpoint;
    }
    /* What was read in vain is unread only where it is the game's. */
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (balance.missing[cause].count > balance.unread[cause].count)
            balance.unread[cause] = balance.missing[cause];
    return balance;
}

bool balance_has_missing(const Balance *balance)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (balance->missing[cause].count)
            return true;
    return false;
}
