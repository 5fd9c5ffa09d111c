/* Which definitions no object and no swap used, and whose objects are placed again as they were. */
#pragma once

#include "analyzer/savings/ledger.h"

/* For a server's messages, in order. */
void usage_add(SavingsLedger *ledger, Connection *connection, const Message *messages,
               size_t count);
void usage_close(SavingsLedger *ledger, Connection *connection);
