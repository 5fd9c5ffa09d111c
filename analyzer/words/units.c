#include "analyzer/words/units.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

bool parse_size(Bytes text, uint64_t *size)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},         {"B", 1},        {"k", 1e3},     {"kB", 1e3},
                 {"M", 1e6},      {"MB", 1e6},     {"G", 1e9},     {"GB", 1e9},
                 {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    text = text_trim(text);
    Phrase copy = phrase("%.*s", PRINT_BYTES(bytes_head(text, 64)));
    size_t digits = strspn(copy.text, "0123456789.");
    char *end;
    double number = strtod(copy.text, &end);
    if (digits == 0 || end != copy.text + digits)
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double bytes = number * units[i].bytes;
        /* A fraction of a byte is more likely a thousands separator, as in "1.234". */
        if (text_equal_fold(text_trim(bytes_skip(text, digits)), units[i].name) && bytes < 0x1p63 &&
            (units[i].bytes > 1 || !memchr(copy.text, '.', digits))) {
            *size = (uint64_t)llround(bytes);
            return true;
        }
    }
    return false;
}

Phrase format_count(uint64_t count)
{
    Phrase result;
    size_t digits = 1;
    for (uint64_t rest = count; rest >= 10; rest /= 10)
        digits++;
    char *at = result.text + digits + (digits - 1) / 3;
    *at = 0;
    for (size_t i = 0; i < digits; i++, count /= 10) {
        if (i && i % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + count % 10);
    }
    return result;
}

Phrase format_signed(int64_t change)
{
    if (change < 0)
        return phrase("-%s", format_count(-(uint64_t)change).text);
    return phrase("%s%s", change ? "+" : "", format_count((uint64_t)change).text);
}

static Phrase three_figures(double value, const char *unit)
{
    int decimals = 0;
    if (value < 9.995)
        decimals = 2;
    else if (value < 99.95)
        decimals = 1;
    return phrase("%.*f %s", decimals, value, unit);
}

Phrase format_size(uint64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
    if (bytes < 1000)
        return phrase("%" PRIu64 " B", bytes);
    double value = (double)bytes / 1000;
    size_t unit = 0;
    for (; value >= 999.5; unit++)
        value /= 1000;
    return three_figures(value, units[unit]);
}

Phrase format_ratio(double ratio)
{
    return ratio < 99.95 ? phrase("%.1fx", ratio)
                         : phrase("%sx", format_count((uint64_t)llround(ratio)).text);
}

Phrase format_share(uint64_t part, uint64_t all)
{
    double percent = all ? 100 * (double)part / (double)all : 0;
    return percent > 0 && percent < 0.05 ? phrase("<0.1%%")
                                         : phrase("%.*f%%", percent > 0 && percent < 9.95, percent);
}

Phrase format_duration(Nanos duration)
{
    if (duration < MILLISECOND)
        return phrase("%" PRId64 " us", GREATER(duration, 0) / 1000);
    if (duration < SECOND)
        return phrase("%" PRId64 " ms", duration / MILLISECOND);
    return three_figures((double)duration / SECOND, "s");
}

static Nanos read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

Nanos clock_steady()
{
    return read_clock(CLOCK_MONOTONIC);
}

Nanos clock_wall()
{
    return read_clock(CLOCK_REALTIME);
}

bool parse_duration(const char *text, Nanos *duration)
{
    char *end;
    double amount = strtod(text, &end);
    Bytes unit = text_trim(bytes_of_text(end));
    bool in_milliseconds = bytes_is(unit, "ms");
    if (end == text || !(fabs(amount) < 1e9) ||
        (unit.size && !bytes_is(unit, "s") && !in_milliseconds))
        return false;
    *duration = llround(amount * (double)(in_milliseconds ? MILLISECOND : SECOND));
    return true;
}
