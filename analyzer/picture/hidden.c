#include "analyzer/picture/hidden.h"

static const struct {
    const char *name, *words;
} reasons[] = {
    [HIDDEN_NOT] = {nullptr, "it shows"},
    [HIDDEN_NO_SPRITE] = {"no-sprite", "its sprite is not defined"},
    [HIDDEN_NO_PIXELS] = {"no-pixels", "its sprite has no pixels"},
    [HIDDEN_NO_VIEWPORT] = {"no-viewport", "its layer has no viewport"},
    [HIDDEN_TRANSPARENT] = {"transparent", "its sprite is all transparent"},
    [HIDDEN_OFF_VIEWPORT] = {"off-viewport", "it is outside the viewport"},
    [HIDDEN_COVERED] = {"covered", "others cover it"},
    [HIDDEN_UNKNOWN] = {"unknown", "the scene is too large to tell"},
};

const char *hidden_choice(size_t index)
{
    return index < HIDDEN_UNKNOWN ? reasons[index + 1].name : nullptr;
}

const char *hidden_name(Hidden hidden)
{
    return reasons[hidden].name;
}

const char *hidden_in_words(Hidden hidden)
{
    return reasons[hidden].words;
}
