/* Sizes, counts and times as people write and read them. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/records/records.h"

/* "12", "1.5kB", "2 MiB". kB, MB and GB count in thousands, and KiB, MiB and GiB in 1024s. */
bool parse_size(Bytes text, uint64_t *size);

/* "5.2", "5.2s", "40ms". It may be negative. */
bool parse_duration(const char *text, Nanos *duration);

Phrase format_count(uint64_t count);              /* 1,234,567 */
Phrase format_signed(int64_t change);             /* +1,234 */
Phrase format_size(uint64_t bytes);               /* 999 B, 12.3 kB, 1.23 MB */
Phrase format_ratio(double ratio);                /* 4.2x, 1,234x */
Phrase format_share(uint64_t part, uint64_t all); /* 42%, 0.3% */
Phrase format_duration(Nanos duration);           /* 340 us, 12 ms, 1.50 s */

/* CLOCK_MONOTONIC, and the time of day. */
Nanos clock_steady();
Nanos clock_wall();
