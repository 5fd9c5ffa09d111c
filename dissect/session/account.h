/* The account of all that came in: read, another server's, or missing.
 *
 * Whose server is the game's may be learnt at any time. So what is not read is entered under its
 * owner, and only the balance at the end says whether it is missing game traffic.
 */
#pragma once

#include "dissect/records/records.h"

constexpr Owner OWNER_NO_GAME = 0; /* it cannot be the game's */
constexpr Owner OWNER_UNKNOWN = 1; /* it may be anyone's, and so the game's */

typedef struct {
    Unread unread[CAUSE_COUNT];  /* whoever's it was */
    Unread missing[CAUSE_COUNT]; /* the game's */
    /* Connections from this one on may have joined after a player whose init was not seen. 0 if
     * there was no such player. */
    uint32_t first_after_unseen_init;
    bool may_hide_endpoint; /* the path of such a player is not known either */
} Balance;

bool balance_has_missing(const Balance *balance);

typedef struct Account Account;

Account *account_new();
void account_free(Account *account);

/* The connection's server is the game's. */
void account_add_game(Account *account, const Connection *connection);

/* Its path on that server speaks its protocol, unless another is known already. */
void account_add_path(Account *account, const Connection *connection);
bool account_is_game_server(const Account *account, const Connection *connection);

/* What is known to be spoken on the connection's server and path, or null. */
const Protocol *account_game_at(const Account *account, const Connection *connection);

/* Something that belongs to no connection, and may be either end's. */
typedef struct {
    Cause cause;
    uint64_t bytes;
    Owner ends[2];
    uint32_t next_connection; /* the id that the next to open will have */
} Skipped;

void account_skip(Account *account, Skipped skipped);

/* A fault of the connection was let pass as another server's. */
void account_excuse(Account *account, const Connection *connection);

/* Enters what a closed connection has left unread, unjudged or unfinished. */
void account_close(Account *account, const Connection *connection);

Balance account_balance(const Account *account);
