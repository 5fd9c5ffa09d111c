/* pcap and pcapng, fed in pieces. libpcap's reader refuses a pcapng with two link types and hides
 * its TLS secrets, so files are read here. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/session/dissector.h"

typedef struct CaptureFile CaptureFile;

bool capture_file_probe(Bytes head);

CaptureFile *capture_file_new(Dissector *dissector);

/* Returns false once the file is damaged beyond reading on. */
bool capture_file_feed(CaptureFile *file, Bytes piece);

typedef enum {
    CAPTURE_WHOLE,
    CAPTURE_CUT,        /* it ends inside a record */
    CAPTURE_DAMAGED,    /* records past some point could not be read */
    CAPTURE_UNREADABLE, /* not even its header could */
} CaptureEnding;

/* Frees the file. `why` is set unless it was whole. */
CaptureEnding capture_file_finish(CaptureFile *file, Phrase *why);
