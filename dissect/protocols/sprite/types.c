#include "dissect/protocols/sprite/types.h"

const MessageType sprite_types[] = {
    {&sprite_messages, "define-sprite", SPRITE_DEFINE_SPRITE, EFFECT_DEFINE_SPRITE},
    {&sprite_messages, "define-object", SPRITE_DEFINE_OBJECT, EFFECT_PLACE_OBJECT},
    {&sprite_messages, "delete-object", SPRITE_DELETE_OBJECT, EFFECT_DELETE_OBJECT},
    {&sprite_messages, "clear-objects", SPRITE_CLEAR_OBJECTS, EFFECT_CLEAR_OBJECTS},
    {&sprite_messages, "set-viewport", SPRITE_SET_VIEWPORT, EFFECT_SET_VIEWPORT},
    {&sprite_messages, "define-layer", SPRITE_DEFINE_LAYER, EFFECT_DEFINE_LAYER},
    {&sprite_messages, "identity", SPRITE_IDENTITY},
    {&sprite_messages, "define-encoded-sprite", SPRITE_DEFINE_ENCODED_SPRITE, EFFECT_DEFINE_SPRITE},
    {&sprite_messages, "input-text", SPRITE_INPUT_TEXT},
    {&sprite_messages, "mouse-position", SPRITE_MOUSE_POSITION},
    {&sprite_messages, "mouse-button", SPRITE_MOUSE_BUTTON},
    {&sprite_messages, "player-input", SPRITE_PLAYER_INPUT},
    {&sprite_messages, "player-ready", SPRITE_PLAYER_READY},
    {&sprite_messages, "debug-sprites", SPRITE_DEBUG_SPRITES},
    {&sprite_messages, "sprites-off", SPRITE_SPRITES_OFF},
    {&sprite_messages, "unknown", SPRITE_UNKNOWN},
};

const char *layer_type_name(uint8_t type)
{
    static const char *const names[] = {
        "map",        "top left",     "top right",   "bottom right",  "bottom left",
        "top centre", "right centre", "left centre", "bottom centre", "full screen"};
    return type < COUNT_OF(names) ? names[type] : nullptr;
}
