/* What each key of Hytopia's payloads means, and what the engine requires of its value. Those about
 * blocks are checked as maps, in world_payloads.c. */
#include "dissect/protocols/hytopia/keys.h"

/* clang-format off */
static const KeyRule animation[] = {
    {"n", "name", MUST_BE_TEXT, .is_required = true},
    {"p", "play", MUST_BE_BOOLEAN},
    {"pa", "pause", MUST_BE_BOOLEAN},
    {"s", "stop", MUST_BE_BOOLEAN},
    {"r", "restart", MUST_BE_BOOLEAN},
    {"c", "clamp", MUST_BE_BOOLEAN},
    {"fi", "fade in", MUST_BE_BOOLEAN},
    {"fo", "fade out", MUST_BE_BOOLEAN},
    {"l", "loop mode", MUST_BE_NUMBER},
    {"b", "blend mode", MUST_BE_NUMBER},
    {"w", "weight", MUST_BE_NUMBER},
    {"pr", "playback rate", MUST_BE_NUMBER},
    {""},
};

static const KeyRule node_override[] = {
    {"n", "node", MUST_BE_TEXT, .is_required = true},
    {"h", "hidden", MUST_BE_BOOLEAN},
    {"rm", "removed", MUST_BE_BOOLEAN},
    {"p", "position", MUST_BE_VECTOR},
    {"r", "rotation", MUST_BE_QUATERNION},
    {"s", "scale", MUST_BE_VECTOR},
    {"pi", "position interpolation", MUST_BE_NUMBER},
    {"ri", "rotation interpolation", MUST_BE_NUMBER},
    {"si", "scale interpolation", MUST_BE_NUMBER},
    {"ec", "emissive colour", MUST_BE_COLOR},
    {"ei", "emissive intensity", MUST_BE_NUMBER},
    {""},
};

static const KeyRule outline[] = {
    {"c", "colour", MUST_BE_COLOR},
    {"ci", "intensity", MUST_BE_NUMBER},
    {"th", "thickness", MUST_BE_NUMBER},
    {"o", "opacity", MUST_BE_NUMBER},
    {"oc", "occluded", MUST_BE_BOOLEAN},
    {""},
};

static const KeyRule entity[] = {
    {"i", "id", MUST_BE_NUMBER, .is_required = true},
    {"p", "position", MUST_BE_VECTOR},
    {"r", "rotation", MUST_BE_QUATERNION},
    {"sv", "scale", MUST_BE_VECTOR},
    {"pi", "position interpolation", MUST_BE_NUMBER},
    {"ri", "rotation interpolation", MUST_BE_NUMBER},
    {"si", "scale interpolation", MUST_BE_NUMBER},
    {"n", "name", MUST_BE_TEXT},
    {"m", "model", MUST_BE_TEXT},
    {"mt", "texture", MUST_BE_TEXT},
    {"o", "opacity", MUST_BE_NUMBER},
    {"t", "tint", MUST_BE_COLOR},
    {"ec", "emissive colour", MUST_BE_COLOR},
    {"ei", "emissive intensity", MUST_BE_NUMBER},
    {"e", "scenery", MUST_BE_BOOLEAN},
    {"bt", "block texture", MUST_BE_TEXT},
    {"bh", "half extents", MUST_BE_VECTOR},
    {"pe", "parent", MUST_BE_NUMBER},
    {"pn", "parent's node", MUST_BE_TEXT},
    {"rm", "removed", MUST_BE_BOOLEAN},
    {"ma", "animations", MUST_BE_OBJECTS, .members = animation},
    {"mo", "node overrides", MUST_BE_OBJECTS, .members = node_override},
    {"ol", "outline", MUST_BE_OBJECT, .members = outline},
    {""},
};

static const KeyRule input[] = {
    {"cp", "camera pitch", MUST_BE_NUMBER},
    {"cy", "camera yaw", MUST_BE_NUMBER},
    {"?", "key held", MUST_BE_BOOLEAN},
    {"sp", "space", MUST_BE_BOOLEAN},
    {"sh", "shift", MUST_BE_BOOLEAN},
    {"tb", "tab", MUST_BE_BOOLEAN},
    {"ml", "left mouse button", MUST_BE_BOOLEAN},
    {"mr", "right mouse button", MUST_BE_BOOLEAN},
    {"jd", "joystick angle", MUST_BE_NUMBER},
    {"iro", "ray origin", MUST_BE_VECTOR},
    {"ird", "ray direction", MUST_BE_VECTOR},
    {"sq", "sequence", MUST_BE_NUMBER},
    {""},
};

static const KeyRule audio[] = {
    {"i", "id", MUST_BE_NUMBER, .is_required = true},
    {"e", "entity", MUST_BE_NUMBER},
    {"v", "volume", MUST_BE_NUMBER},
    {"o", "offset", MUST_BE_NUMBER},
    {"d", "duration", MUST_BE_NUMBER},
    {"pr", "playback rate", MUST_BE_NUMBER},
    {"a", "uri", MUST_BE_TEXT},
    {"p", "position", MUST_BE_VECTOR},
    {"pl", "play", MUST_BE_BOOLEAN},
    {"pa", "pause", MUST_BE_BOOLEAN},
    {"l", "loop", MUST_BE_BOOLEAN},
    {"r", "restart", MUST_BE_BOOLEAN},
    {""},
};

static const KeyRule chat_message[] = {
    {"m", "text", MUST_BE_TEXT, .is_required = true},
    {"c", "colour", MUST_BE_TEXT},
    {"p", "player", MUST_BE_TEXT},
    {""},
};

static const KeyRule player[] = {
    {"i", "id", MUST_BE_TEXT, .is_required = true},
    {"u", "name", MUST_BE_TEXT},
    {"p", "picture", MUST_BE_TEXT},
    {"rm", "removed", MUST_BE_BOOLEAN},
    {""},
};

static const KeyRule scene_ui[] = {
    {"i", "id", MUST_BE_NUMBER, .is_required = true},
    {"e", "entity", MUST_BE_NUMBER},
    {"v", "view distance", MUST_BE_NUMBER},
    {"t", "template", MUST_BE_TEXT},
    {"s", "state", MUST_BE_OBJECT},
    {"o", "offset", MUST_BE_VECTOR},
    {"p", "position", MUST_BE_VECTOR},
    {"rm", "removed", MUST_BE_BOOLEAN},
    {""},
};

static const KeyRule chunk[] = {
    {"c", "origin", MUST_BE_ANYTHING},
    {"b", "block ids", MUST_BE_ANYTHING},
    {"r", "cells and rotations", MUST_BE_ANYTHING},
    {"rm", "removed", MUST_BE_BOOLEAN},
    {""},
};

static const KeyRule block[] = {
    {"c", "position", MUST_BE_ANYTHING},
    {"i", "id", MUST_BE_ANYTHING},
    {"r", "rotation", MUST_BE_ANYTHING},
    {""},
};

static const KeyRule block_type[] = {
    {"i", "id", MUST_BE_ANYTHING},
    {"n", "name", MUST_BE_TEXT},
    {"t", "texture", MUST_BE_TEXT},
    {"l", "liquid", MUST_BE_BOOLEAN},
    {""},
};

static const KeyRule connection[] = {
    {"i", "connection id", MUST_BE_ANYTHING},
    {""},
};

/* clang-format on */

const KeyRule entities_payload = {.value = MUST_BE_OBJECTS, .members = entity};
const KeyRule input_payload = {.value = MUST_BE_OBJECT, .members = input};
const KeyRule audios_payload = {.value = MUST_BE_OBJECTS, .members = audio};
const KeyRule chat_messages_payload = {.value = MUST_BE_OBJECTS, .members = chat_message};
const KeyRule players_payload = {.value = MUST_BE_OBJECTS, .members = player};
const KeyRule scene_uis_payload = {.value = MUST_BE_OBJECTS, .members = scene_ui};
const KeyRule chunks_payload = {.value = MUST_BE_ANYTHING, .members = chunk};
const KeyRule blocks_payload = {.value = MUST_BE_ANYTHING, .members = block};
const KeyRule block_types_payload = {.value = MUST_BE_ANYTHING, .members = block_type};
const KeyRule connection_payload = {.value = MUST_BE_ANYTHING, .members = connection};
