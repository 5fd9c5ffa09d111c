#include "analyzer/mutate/batch.h"

#include "analyzer/input/run.h"
#include "analyzer/mutate/hytopia_packets.h"
#include "analyzer/mutate/maps.h"
#include "analyzer/mutate/mutant_pixels.h"
#include "analyzer/mutate/sprites.h"
#include "dissect/base/hash.h"
#include "dissect/base/table.h"
#include "dissect/codec/decoder.h"
#include "dissect/map/map.h"
#include "dissect/protocols/hytopia/protocol.h"
#include "dissect/protocols/sprite/protocol.h"
#include "dissect/records/protocol.h"

enum {
    /* More are made than asked for, to replace those that are dropped and to give a choice. */
    SURPLUS = 2,
    LEAST_MADE = 1000,
};

typedef struct {
    /* If the seed has what it needs from that side: names the target, and says how to validate for
     * it. */
    bool (*aim)(const Seed *seed, Direction heard, Batch *batch, InputOptions *reading);
    void (*mutate)(const Seed *seed, uint64_t random_seed, size_t wanted, MutantVisitor *visit,
                   void *context);
    Direction from;
    /* Whether real decoders take a mutant that the validator passes. Null if they all must. */
    bool (*vouches)(const Seed *seed, Bytes mutant);
} Family;

static bool aim_at_server(const Seed *seed, Direction heard, Batch *batch, InputOptions *reading)
{
    *batch = (Batch){protocol_sprite_v1.name, .has_pixels = true};
    *reading = (InputOptions){.dissect.protocol = &protocol_sprite_v1};
    return seed->heard[heard];
}

static bool aim_at_client(const Seed *seed, Direction heard, Batch *batch, InputOptions *reading)
{
    *batch = (Batch){"sprite-v1-client"};
    *reading = (InputOptions){.dissect.protocol = &protocol_sprite_v1, .from_client = true};
    return seed->heard[heard];
}

static bool aim_at_hytopia(const Seed *seed, Direction heard, Batch *batch, InputOptions *reading)
{
    *batch = (Batch){protocol_hytopia.name};
    *reading = (InputOptions){.dissect.protocol = &protocol_hytopia};
    return seed->heard_known_keys[heard];
}

static bool aim_at_map(const Seed *seed, Direction, Batch *batch, InputOptions *reading)
{
    if (!seed->map)
        return false;
    *batch = (Batch){seed->map->format->name};
    *reading = (InputOptions){.dissect.map_format = seed->map->format};
    return true;
}

static void mutate_seed_map(const Seed *seed, uint64_t random_seed, size_t wanted,
                            MutantVisitor *visit, void *context)
{
    mutate_map(seed->map, seed->has_records, random_seed, wanted, visit, context);
}

static const Family families[] = {
    {aim_at_server, mutate_server_packet, FROM_SERVER},
    {aim_at_hytopia, mutate_hytopia_server, FROM_SERVER, hytopia_engine_takes},
    {aim_at_map, mutate_seed_map, FROM_SERVER},
    {aim_at_client, mutate_client_packet, FROM_CLIENT},
    {aim_at_hytopia, mutate_hytopia_client, FROM_CLIENT, hytopia_engine_takes},
};

typedef struct {
    Digest key;
} Seen;

typedef struct {
    Batch *batch;
    const BatchOptions *options;
    const Seed *seed;
    const Family *family;
    InputOptions reading;
    Table seen;
    size_t wanted, visited;
    bool cancelled;
} Maker;

static void note_code(void *context, const Finding *finding)
{
    Mutant *mutant = context;
    /* These are zlib's words for a wrong Adler-32. */
    mutant->breaks_only_adler |=
        finding->code == FINDING_SPRITE_BAD_ZLIB && strstr(finding->text, ZLIB_BAD_ADLER);
    size_t at = 0;
    while (at < mutant->code_count && mutant->codes[at] != finding->code)
        at++;
    if (at < mutant->code_count || at == MOST_MUTANT_CODES)
        return;
    for (; at > 0 &&
           finding_kinds[mutant->codes[at - 1]].severity < finding_kinds[finding->code].severity;
         at--)
        mutant->codes[at] = mutant->codes[at - 1];
    mutant->codes[at] = finding->code;
    mutant->code_count++;
}

/* False where the verdict is in doubt: the validator met a limit, or it would come to another if
 * it had to recognise the file by itself. */
static bool judge(const InputOptions *reading, Bytes bytes, Mutant *mutant)
{
    Outcome told = {}, guessed = {};
    Error ignored;
    if (!run_bytes(reading, bytes, (Sink){.context = mutant, .finding = note_code}, &told,
                   &ignored) ||
        !run_bytes(&(InputOptions){}, bytes, (Sink){}, &guessed, &ignored))
        return false;
    mutant->valid = told.by_severity[SEVERITY_ERROR] == 0;
    return guessed.saw_game && !guessed.missing && told.by_severity[SEVERITY_NOTE] == 0 &&
           memcmp(told.by_code, guessed.by_code, sizeof told.by_code) == 0;
}

static void take_mutant(void *context, Bytes bytes, const char *mutation)
{
    Maker *maker = context;
    const BatchOptions *options = maker->options;
    bool first = maker->visited++ == 0, is_new = false;
    maker->cancelled =
        maker->cancelled ||
        (options->progress &&
         !options->progress(options->context,
                            LESSER((double)maker->visited / (double)maker->wanted, 1)));
    if (maker->cancelled)
        return;
    Digest digest = digest_bytes(bytes, 0);
    table_obtain(&maker->seen, &digest, &is_new);
    Mutant mutant = {};
    if (!is_new || !judge(&maker->reading, bytes, &mutant) ||
        (mutant.valid && maker->family->vouches && !maker->family->vouches(maker->seed, bytes)))
        return;
    buffer_add(&mutant.bytes, bytes);
    mutant.mutation = memory_copy(bytes_of_text(mutation));
    mutant.breaks_only_adler |= strstr(mutant_topic(&mutant).text, "Adler-32") != nullptr;
    if (first)
        maker->batch->unchanged = mutant;
    else
        PUSH(maker->batch->mutants, mutant);
}

static void mutant_free(Mutant *mutant)
{
    buffer_free(&mutant->bytes);
    free(mutant->mutation);
    free(mutant->crcs.items);
}

static const Family *choose_family(Maker *maker)
{
    const BatchOptions *options = maker->options;
    for (const Family *family = families; family < families + COUNT_OF(families); family++)
        if ((family->from == FROM_CLIENT || !options->from_client) &&
            (family->aim(maker->seed, family->from, maker->batch, &maker->reading) ||
             (options->makes_up_client &&
              family->aim(maker->seed, FROM_SERVER, maker->batch, &maker->reading))))
            return family;
    return nullptr;
}

bool batch_make(const Seed *seed, const BatchOptions *options, Batch *batch, Error *error)
{
    *batch = (Batch){};
    Maker maker = {.batch = batch,
                   .options = options,
                   .seed = seed,
                   .seen = TABLE_OF(Seen),
                   .wanted = GREATER(options->count * SURPLUS, LEAST_MADE)};
    const Family *family = maker.family = choose_family(&maker);
    if (!family)
        return fail(error, "nothing to mutate: the input has no sound %s",
                    options->from_client ? "Sprite v1 or Hytopia message from a client"
                                         : "Sprite v1 message, Hytopia message or map");
    family->mutate(seed, options->random_seed, maker.wanted, take_mutant, &maker);
    table_clear(&maker.seen);
    if (maker.cancelled)
        return fail(error, "interrupted");
    if (!batch->unchanged.valid)
        return fail(error, "nothing to mutate: no excerpt of the input is valid %s", batch->target);
    batch->extension =
        bytes_start_with(buffer_bytes(&batch->unchanged.bytes), LITERAL("{")) ? "json" : "bin";
    batch_order(batch, options->random_seed);
    for (; batch->mutants.count > options->count; batch->mutants.count--)
        mutant_free(&LAST(batch->mutants));
    if (batch->has_pixels) {
        mutant_survey(&batch->unchanged);
        FOR_EACH (mutant, batch->mutants)
            mutant_survey(mutant);
    }
    return true;
}

Phrase mutant_topic(const Mutant *mutant)
{
    const char *mutation = mutant->mutation, *colon = strstr(mutation, ": ");
    if (colon)
        return phrase("%.*s", (int)(colon - mutation), mutation);
    Buffer folded = {};
    text_fold_digits(&folded, bytes_of_text(mutation));
    Phrase topic = phrase("%s", buffer_text(&folded));
    buffer_free(&folded);
    return topic;
}

void batch_free(Batch *batch)
{
    mutant_free(&batch->unchanged);
    FOR_EACH (mutant, batch->mutants)
        mutant_free(mutant);
    free(batch->mutants.items);
}
