/* HAR files from Chrome, Playwright and mitmproxy, streamed. Each entry is a connection. */
#pragma once

#include "analyzer/os/guard.h"
#include "dissect/capture/capture_file.h"

typedef struct Har Har;

bool har_probe(Bytes head);

/* Files beside `path` that it names are read too, and added to the guard. Both may be null. */
Har *har_new(Dissector *dissector, const char *path, Guard *guard);
void har_free(Har *har);

/* False once it cannot be read on. */
bool har_feed(Har *har, Bytes piece);
CaptureEnding har_finish(Har *har, Phrase *why);
