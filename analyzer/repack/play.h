/* What the sprites of play would cost if each were repacked by itself, in bounded memory. */
#pragma once

#include "analyzer/repack/repack.h"
#include "dissect/base/table.h"

/* Sprites whose labels are alike but for their digits. */
typedef struct {
    uint64_t key;
    char *label; /* its start, as on the wire; null for all that are past the limit on groups */
    size_t label_size;
    uint64_t sprites, old_bytes, new_bytes;
    uint64_t repacked;        /* distinct payloads */
    uint64_t unsampled_bytes; /* that count at their old size, as sampling passed them over */
} PlayGroup;

static inline Bytes play_group_label(const PlayGroup *group)
{
    return group->label ? bytes_of(group->label, group->label_size) : LITERAL("(further labels)");
}

typedef struct {
    RepackOptions options;
    Table groups;   /* of PlayGroup */
    Table payloads; /* so that each is repacked once, however many viewers get it */
    ARRAY(Sprite *) waiting;
    size_t waiting_bytes;
    uint64_t unexamined;
    uint64_t raw_bytes; /* that have been repacked */
    bool may_sample;    /* once those are many. Set it before adding any */
    bool cancelled;
} Play;

void play_init(Play *play, const RepackOptions *options);
void play_free(Play *play);
void play_add(Play *play, const Message *definition);

/* Repacks what is waiting, so that `groups` is up to date. False once cancelled. */
bool play_settle(Play *play);
