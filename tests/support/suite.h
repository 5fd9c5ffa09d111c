/* cmocka, for suites that build from the arena. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "dissect/records/protocol.h"
#include "tests/support/game.h"
#include "tests/support/trace.h"

#define TEST(name) static void name(void **)
#define CASE(name) cmocka_unit_test_teardown(name, suite_tidy)
#define SUITE(...)                                                             \
    int main(void)                                                             \
    {                                                                          \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                       \
        return cmocka_run_group_tests_name(__FILE__, tests, nullptr, nullptr); \
    }

#define assert_codes(trace, codes) assert_string_equal(trace_codes(trace), codes)
#define assert_protocol(trace, wanted) \
    assert_string_equal(connection_protocol_name(trace_connection(trace)), wanted)
#define assert_same_records(a, b) assert_string_equal(trace_summary(a), trace_summary(b))

/* How many seeds a property is tried on. ROUNDS=N in the environment changes that. */
static inline uint64_t rounds(uint64_t usual)
{
    const char *wanted = getenv("ROUNDS");
    return wanted ? strtoull(wanted, nullptr, 10) : usual;
}

static inline int suite_tidy(void **)
{
    arena_clear();
    dice_seed(0);
    return 0;
}
