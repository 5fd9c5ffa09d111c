/* HAR files from Chrome and mitmproxy, streamed. Each entry is a connection. */
#pragma once

#include "dissect/net/capture_file.h"

typedef struct Har Har;

bool har_probe(Bytes head);

Har *har_new(Dissector *dissector);
void har_free(Har *har);

/* False once it cannot be read on. */
bool har_feed(Har *har, Bytes piece);
CaptureEnding har_finish(Har *har, Phrase *why);
