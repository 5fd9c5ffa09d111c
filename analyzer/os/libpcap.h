/* libpcap, which only -i and -f need. It is loaded on first use, since it and the seven libraries
 * that it brings would add a millisecond to every other run. */
#pragma once

#include <pcap/pcap.h>

#include "analyzer/words/error.h"

/* clang-format off */
#define LIBPCAP_FUNCTIONS(X) \
    X(activate) X(close) X(compile) X(create) X(datalink) \
    X(dispatch) X(findalldevs) X(freealldevs) X(freecode) X(get_selectable_fd) \
    X(geterr) X(offline_filter) X(open_dead) X(set_buffer_size) X(set_promisc) \
    X(set_timeout) X(setfilter) X(setnonblock) X(stats) X(statustostr)
/* clang-format on */

typedef struct {
#define DECLARE(name) typeof(pcap_##name) *(name);
    LIBPCAP_FUNCTIONS(DECLARE)
#undef DECLARE
} Libpcap;

/* Its functions, without their prefix. They are there once libpcap_load() has succeeded. */
extern Libpcap libpcap;

bool libpcap_load(Error *error);
