#include "analyzer/repack/play.h"

#include "dissect/base/limits.h"
#include "dissect/base/text.h"

enum {
    MOST_GROUPS = 4096,
    GROUP_LABEL_BYTES = 40,
    MOST_PAYLOADS = 1 << 18, /* remembered at once */
    MOST_WAITING = 16384,
    MOST_WAITING_BYTES = 8 * MIB,
    SAMPLING_AFTER_BYTES = 8 * MIB,
    ALWAYS_SAMPLED = 3, /* of each group */
    SAMPLE_EVERY = 16,
};

/* Those that are waiting are the last in the table, in the order of `Play.waiting`. */
typedef struct {
    Digest key;
    size_t group;
    uint64_t unsettled; /* definitions that await the saving */
    int64_t saving;
} PlayPayload;

void play_init(Play *play, const RepackOptions *options)
{
    *play = (Play){
        .options = *options, .groups = TABLE_OF(PlayGroup), .payloads = TABLE_OF(PlayPayload)};
    play->options.no_swaps = play->options.is_play = true;
}

static void drop_waiting(Play *play)
{
    FOR_EACH (sprite, play->waiting)
        sprite_release(*sprite);
    play->waiting.count = play->waiting_bytes = 0;
}

void play_free(Play *play)
{
    drop_waiting(play);
    free(play->waiting.items);
    for (size_t i = 0; i < play->groups.count; i++)
        free(((PlayGroup *)table_at(&play->groups, i))->label);
    table_clear(&play->groups);
    table_clear(&play->payloads);
}

static PlayGroup *group_of(Play *play, Bytes label)
{
    Buffer folded = {};
    text_fold_digits(&folded, bytes_head(label, KIB));
    folded.size = LESSER(folded.size, GROUP_LABEL_BYTES);
    uint64_t key = hash_bytes(buffer_bytes(&folded), 0) | 1;
    if (play->groups.count >= MOST_GROUPS && !table_find(&play->groups, &key))
        key = 0;
    PlayGroup *group = table_obtain(&play->groups, &key, nullptr);
    if (key && !group->label) {
        group->label = memory_copy(buffer_bytes(&folded));
        group->label_size = folded.size;
    }
    buffer_free(&folded);
    return group;
}

bool play_settle(Play *play)
{
    Repack repack = {};
    play->cancelled =
        play->cancelled || !repack_sprites((const Sprite *const *)play->waiting.items,
                                           play->waiting.count, &play->options, &repack);
    for (size_t i = 0; i < repack.count; i++) {
        PlayPayload *payload = table_at(&play->payloads, play->payloads.count - repack.count + i);
        payload->saving =
            (int64_t)play->waiting.items[i]->wire_bytes - (int64_t)repack.sprites[i].message.size;
        PlayGroup *group = table_at(&play->groups, payload->group);
        group->new_bytes -= (uint64_t)payload->saving * payload->unsettled;
        payload->unsettled = 0;
    }
    play->unexamined += repack.unexamined;
    repack_free(&repack);
    drop_waiting(play);
    if (play->payloads.count >= MOST_PAYLOADS)
        table_clear(&play->payloads);
    return !play->cancelled;
}

static Digest key_of(const Message *message, const PlayGroup *group)
{
    const SpriteDefinition *sprite = &message->sprite;
    uint64_t traits[] = {group->key, message->type->code, sprite->encoding, sprite->width,
                         sprite->height};
    return digest_bytes(sprite->payload, hash_bytes(bytes_of(traits, sizeof traits), 0));
}

void play_add(Play *play, const Message *definition)
{
    const SpriteDefinition *sprite = &definition->sprite;
    PlayGroup *group = group_of(play, sprite->label);
    group->sprites++;
    group->old_bytes += definition->size;
    group->new_bytes += definition->size;
    if (definition->undecodable || sprite->encoding == ENCODING_SWAP ||
        sprite->encoding == ENCODING_PIXEL_FREE)
        return;
    Digest key = key_of(definition, group);
    if (play->may_sample && play->raw_bytes > SAMPLING_AFTER_BYTES &&
        group->repacked >= ALWAYS_SAMPLED && key.low % SAMPLE_EVERY &&
        !table_find(&play->payloads, &key)) {
        group->unsampled_bytes += definition->size;
        return;
    }
    bool added;
    PlayPayload *payload = table_obtain(&play->payloads, &key, &added);
    if (!added && !payload->unsettled) {
        group->new_bytes -= (uint64_t)payload->saving;
        return;
    }
    payload->unsettled++;
    if (!added)
        return;
    payload->group = table_index_of(&play->groups, group);
    PUSH(play->waiting, sprite_new(definition, nullptr));
    play->waiting_bytes += definition->size;
    play->raw_bytes += sprite_raw_bytes(sprite);
    group->repacked++;
    if (play->waiting.count >= MOST_WAITING || play->waiting_bytes >= MOST_WAITING_BYTES)
        play_settle(play);
}
