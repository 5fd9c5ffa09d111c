/* Names for exported sprites and packets. They are made of numbers and of the letters and digits of
 * a label, so nothing from the wire can lead out of a folder or mean anything to a shell. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/records/records.h"

Phrase sprite_file_name(const Connection *connection, const Packet *packet, const Message *message);
Phrase packet_file_name(const Connection *connection, const Packet *packet);
