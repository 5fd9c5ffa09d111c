/* The payloads of Hytopia whose keys are known. */
#pragma once

#include "dissect/records/payload.h"

extern const KeyRule entities_payload, input_payload, audios_payload, chat_messages_payload,
    players_payload, scene_uis_payload, chunks_payload, blocks_payload, block_types_payload,
    connection_payload;
