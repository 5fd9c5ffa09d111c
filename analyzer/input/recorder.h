/* -w: frames to a pcap file, which is valid at every moment. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/records/records.h"

typedef struct Recorder Recorder;

/* Only its owner can read the file. An older one keeps its content until the first write. */
Recorder *recorder_open(const char *path, Error *error);
void recorder_add(Recorder *recorder, const Frame *frame);

/* False if any frame could not be saved. The file then holds the whole frames before it. */
bool recorder_flush(Recorder *recorder, Error *error);

/* The last flush, which gives a file without frames its header. */
bool recorder_finish(Recorder *recorder, Error *error);
void recorder_free(Recorder *recorder);
