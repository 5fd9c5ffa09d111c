#include "analyzer/savings/savings.h"

#include "analyzer/picture/swap_sources.h"
#include "analyzer/savings/usage.h"
#include "dissect/records/protocol.h"

void savings_init(Savings *savings, const RepackOptions *options)
{
    *savings = (Savings){.pixels = pixel_trials_new()};
    totals_init(&savings->ledger.labels);
    encode_trial_init(&savings->encode, options);
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Savings *savings = context;
    if (packet->from != FROM_SERVER)
        return;
    savings->bytes += packet->bytes.size;
    deflate_trial_add(&savings->deflate, connection, packet->bytes);
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Savings *savings = context;
    if (packet->from != FROM_SERVER || !connection->protocol->has_sprites)
        return;
    usage_add(&savings->ledger, connection, messages, count);
    for (const Message *message = messages; message < messages + count; message++) {
        if (!message_defines_sprite(message))
            continue;
        Sprite *sprite = swap_sources_define(connection, message);
        pixel_trials_add(&savings->pixels, &savings->ledger, connection, sprite);
        if (connection->protocol->repacks_as)
            encode_trial_add(&savings->encode, connection, sprite, packet->init);
        sprite_release(sprite);
    }
}

static void on_init_ended(void *context, Connection *connection)
{
    Savings *savings = context;
    encode_trial_end_init(&savings->encode, &savings->ledger, connection);
}

static void on_closed(void *context, Connection *connection)
{
    Savings *savings = context;
    savings->connections += connection->traffic[FROM_SERVER].count > 0;
    on_init_ended(savings, connection);
    deflate_trial_close(&savings->deflate, connection);
    usage_close(&savings->ledger, connection);
}

Sink savings_sink(Savings *savings)
{
    return (Sink){savings, .packet = on_packet, .messages = on_messages,
                  .init_ended = on_init_ended, .closed = on_closed};
}

bool savings_finish(Savings *savings)
{
    savings->ledger.all.bytes[SAVING_DEFLATE] = deflate_trial_saving(&savings->deflate);
    savings->ledger.is_sampled[SAVING_DEFLATE] = savings->deflate.bytes_to_estimate > 0;
    return encode_trial_finish(&savings->encode, &savings->ledger);
}

void savings_free(Savings *savings)
{
    totals_free(&savings->ledger.labels);
    free(savings->ledger.by_label.items);
    encode_trial_free(&savings->encode);
    pixel_trials_free(&savings->pixels);
}

typedef struct {
    int64_t bytes;
    size_t index;
} Share;

static int largest_first(const void *left, const void *right)
{
    const Share *a = left, *b = right;
    return a->bytes != b->bytes ? ORDER(b->bytes, a->bytes) : ORDER(a->index, b->index);
}

static Saving describe(const SavingsLedger *ledger, SavingKind kind)
{
    Saving saving = {kind, ledger->is_sampled[kind], (uint64_t)ledger->all.bytes[kind]};
    ARRAY(Share) shares = {};
    for (size_t i = 0; i < ledger->by_label.count; i++)
        if (ledger->by_label.items[i].bytes[kind] > 0)
            PUSH(shares, (Share){ledger->by_label.items[i].bytes[kind], i});
    SORT(shares, largest_first);
    saving.label_count = LESSER(shares.count, (size_t)MOST_SAVING_LABELS);
    for (size_t i = 0; i < saving.label_count; i++) {
        const LabelCost *named = &ledger->labels.labels.items[shares.items[i].index];
        saving.labels[i].label = bytes_of(named->label, named->label_size);
        saving.labels[i].bytes = (uint64_t)shares.items[i].bytes;
    }
    free(shares.items);
    return saving;
}

size_t savings_rank(const Savings *savings, Saving ranked[SAVING_KINDS])
{
    Share kinds[SAVING_KINDS];
    for (size_t kind = 0; kind < SAVING_KINDS; kind++)
        kinds[kind] = (Share){savings->ledger.all.bytes[kind], kind};
    qsort(kinds, SAVING_KINDS, sizeof *kinds, largest_first);
    size_t count = 0;
    for (; count < SAVING_KINDS && kinds[count].bytes > 0; count++)
        ranked[count] = describe(&savings->ledger, (SavingKind)kinds[count].index);
    return count;
}
