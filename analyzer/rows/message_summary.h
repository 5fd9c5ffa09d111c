/* A message's fields as one short line. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/records/message.h"

/* `label` is that of an object's sprite, or zeroed. The result is not escaped. */
void message_summary(Buffer *out, const Message *message, Bytes label);
