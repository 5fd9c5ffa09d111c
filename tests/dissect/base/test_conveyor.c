#include <pthread.h>

#include "analyzer/os/thread_crew.h"
#include "analyzer/os/threads.h"
#include "dissect/base/allowance.h"
#include "dissect/base/conveyor.h"
#include "dissect/base/hash.h"
#include "dissect/base/limits.h"
#include "tests/support/suite.h"

typedef struct {
    pthread_t owner;
    uint64_t count, hash, on_helper;
} Log;

typedef struct {
    Log *log;
    uint64_t number;
} Numbered;

static void handle(const void *event, Bytes bytes)
{
    const Numbered *numbered = event;
    Log *log = numbered->log;
    log->hash = hash_bytes(bytes, log->hash + numbered->number);
    log->count++;
    log->on_helper += !pthread_equal(pthread_self(), log->owner);
}

static void look(void *looked_at, Bytes bytes)
{
    *(uint64_t *)looked_at += hash_bytes(bytes, 0);
}

/* Sizes of every order, up to those that do not fit the belt. Returns how many the helper handled.
 */
static uint64_t convey(Crew crew)
{
    static const EventType type = {sizeof(Numbered), handle};
    Conveyor *conveyor = conveyor_new(crew);
    Log log = {pthread_self()};
    uint64_t expected = 0, looked_at = 0;
    const Foresight foresight = {look, &looked_at};
    conveyor_set_foresight(conveyor, &foresight);
    Bytes noise = dice_bytes((size_t)3 * MIB);
    for (uint64_t number = 0; number < 3000; number++) {
        Bytes bytes =
            bytes_head(bytes_skip(noise, dice_below(MIB)), dice_below((size_t)1 << dice_below(22)));
        *(Numbered *)conveyor_begin(conveyor, &type, bytes) = (Numbered){&log, number};
        conveyor_commit(conveyor);
        expected = hash_bytes(bytes, expected + number);
        if (number % 500 != 499)
            continue;
        conveyor_settle(conveyor);
        assert_int_equal(log.count, number + 1);
        assert_int_equal(log.hash, expected);
    }
    conveyor_free(conveyor);
    return log.on_helper;
}

TEST(events_arrive_whole_and_in_order)
{
    assert_int_equal(convey((Crew){}), 0);
    Crew crew = thread_crew_new();
    assert_int_equal(convey(crew) > 0, core_count() > 1);
    thread_crew_free(crew);
}

static Allowance *reach(void *lender)
{
    return lender;
}

TEST(a_loan_spends_what_its_lender_has)
{
    Allowance lender = {.left = (uint64_t)100 * MIB}, loan = {.lender = {reach, &lender}};
    uint64_t spent = 0;
    for (; allowance_is_open(&loan); spent += (uint64_t)5 * MIB)
        allowance_spend(&loan, (uint64_t)5 * MIB);
    assert_int_equal(spent, 100 * MIB);
    assert_false(allowance_is_open(&lender));
    allowance_earn(&lender, 1);
    assert_true(allowance_is_open(&loan));
}

SUITE(CASE(events_arrive_whole_and_in_order), CASE(a_loan_spends_what_its_lender_has))
