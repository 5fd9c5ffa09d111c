/* A run of objects must come to what its objects would, one by one. */
#include <inttypes.h>

#include "analyzer/input/run.h"
#include "analyzer/report/totals.h"
#include "tests/support/suite.h"

enum {
    IDS = 40,
    OBJECT_BYTES = 12,
};

/* What a client would hold, and what was sent in vain. */
typedef struct {
    Bytes placed[IDS];  /* each object's last message */
    Bytes cleared[IDS]; /* the same before the last clear */
    Waste waste;
} Model;

static Bytes id_bytes(uint32_t index)
{
    return make_le(index < IDS / 2 ? index : index * 1500, 2);
}

/* Layer 1 is never defined. */
static Bytes random_object(Model *model)
{
    uint32_t index = dice_below(IDS);
    Bytes object = JOIN(LITERAL("\2"), id_bytes(index), make_le(dice_below(2), 5),
                        make_le(dice_below(9) == 0, 1), make_le(dice_below(99) == 0, 1),
                        make_le(dice_below(9) ? index % 3 : 700 + dice_below(2), 2));
    model->waste.unchanged_object_bytes +=
        bytes_equal(model->placed[index], object) ? OBJECT_BYTES : 0;
    model->waste.rebuilt_object_bytes +=
        bytes_equal(model->cleared[index], object) ? OBJECT_BYTES : 0;
    model->placed[index] = object;
    model->cleared[index] = NO_BYTES;
    return object;
}

static Bytes random_other(Model *model)
{
    uint32_t index = dice_below(IDS), kind = dice_below(3);
    if (kind == 0)
        return game_noise(index % 4 == 3 ? 700 : (int)index % 4, 1, 1,
                          dice_below(2) ? "tree" : "rock");
    if (kind == 1) {
        model->placed[index] = NO_BYTES;
        return JOIN(LITERAL("\3"), id_bytes(index));
    }
    memcpy(model->cleared, model->placed, sizeof model->cleared);
    memset(model->placed, 0, sizeof model->placed);
    return LITERAL("\4");
}

static Bytes random_recording(Model *model)
{
    Talk *talk = talk_upgraded("/global", dice_below(2) ? "permessage-deflate" : nullptr);
    talk_packet(talk, FROM_SERVER, game_layer());
    for (size_t packets = 20; packets--;) {
        Buffer *packet = arena_buffer();
        uint32_t rarity = 2 + dice_below(dice_below(2) ? 9 : 300);
        for (size_t messages = dice_below(400); messages--;)
            buffer_add(packet, dice_below(rarity) ? random_object(model) : random_other(model));
        talk_packet(talk, FROM_SERVER, buffer_bytes(packet));
    }
    talk_close(talk);
    return talk_pcap(talk);
}

typedef struct {
    Totals totals;
    Waste waste;
    Buffer *words; /* the findings and figures */
    size_t runs;
} Figures;

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Figures *figures = context;
    totals_add_messages(&figures->totals, connection, packet, messages, count);
    for (size_t i = 0; i < count; i++)
        figures->runs += messages[i].followers > 0;
}

static void on_finding(void *context, const Finding *finding)
{
    buffer_printf(((Figures *)context)->words, "%" PRIu64 " %" PRId64 " %s\n", finding->packet,
                  finding->offset, finding->text);
}

static void on_closed(void *context, Connection *connection)
{
    Figures *figures = context;
    figures->waste = connection->waste;
    FOR_EACH (each, connection->messages)
        buffer_printf(figures->words, "%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", each->type->name,
                      each->cost.count, each->cost.bytes, each->cost.sent_bytes);
    FOR_EACH (cost, figures->totals.labels)
        buffer_printf(figures->words, "%s %" PRIu64 " %" PRIu64 "\n", cost->label,
                      cost->objects.count, cost->objects.bytes);
}

static Figures read_recording(Bytes recording, bool takes_runs)
{
    Figures figures = {.words = arena_buffer()};
    totals_init(&figures.totals);
    Sink sink = {&figures, .messages = on_messages, .finding = on_finding, .closed = on_closed,
                 .takes_runs = takes_runs};
    assert_true(run_bytes(&(InputOptions){}, recording, sink, &(Outcome){}, &(Error){}));
    totals_free(&figures.totals);
    return figures;
}

TEST(runs_change_no_figure_and_no_finding)
{
    for (uint64_t seed = 0; seed < rounds(20); seed++) {
        arena_clear();
        dice_seed(seed);
        Model model = {};
        Bytes recording = random_recording(&model);
        Figures each = read_recording(recording, false), in_runs = read_recording(recording, true);
        assert_true(each.runs == 0 && in_runs.runs > 0);
        assert_string_equal(buffer_text(each.words), buffer_text(in_runs.words));
        assert_memory_equal(&each.waste, &in_runs.waste, sizeof(Waste));
        assert_int_equal(each.waste.unchanged_object_bytes, model.waste.unchanged_object_bytes);
        assert_int_equal(each.waste.rebuilt_object_bytes, model.waste.rebuilt_object_bytes);
    }
}

SUITE(CASE(runs_change_no_figure_and_no_finding))
