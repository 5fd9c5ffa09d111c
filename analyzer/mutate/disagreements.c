#include "analyzer/mutate/disagreements.h"

enum {
    /* Fewer could all go wrong for reasons of their own. */
    LEAST_TELLING_MUTANTS = 4,
};

static bool breaks_only(const Mutant *mutant, const bool allowed[FINDING_COUNT])
{
    for (size_t i = 0; i < mutant->code_count; i++)
        if (finding_kinds[mutant->codes[i]].severity == SEVERITY_ERROR &&
            !allowed[mutant->codes[i]])
            return false;
    return true;
}

static Dispute dispute_of(const Mutant *mutant, Response response)
{
    switch (response.answer) {
    case ANSWER_CRASHED:
        return DISPUTE_CRASHES;
    case ANSWER_HUNG:
        return DISPUTE_HANGS;
    case ANSWER_REJECTED:
        return mutant->valid ? DISPUTE_REJECTS_VALID : DISPUTE_NONE;
    default:
        if (response.has_wrong_pixels)
            return DISPUTE_WRONG_PIXELS;
        return mutant->valid ? DISPUTE_NONE : DISPUTE_ACCEPTS_MALFORMED;
    }
}

static bool gets_any_valid_right(const Batch *batch, const Response *responses)
{
    for (size_t i = 0; i < batch->mutants.count; i++)
        if (batch->mutants.items[i].valid &&
            dispute_of(&batch->mutants.items[i], responses[i]) == DISPUTE_NONE)
            return true;
    return false;
}

/* A bit for each trait with which no valid mutant, or next to none, came out right. One may by
 * luck, as when a decoder that gives every pixel full alpha meets an opaque sprite. */
static unsigned find_lacking_traits(const Batch *batch, const Response *responses)
{
    if (!gets_any_valid_right(batch, responses))
        return 0;
    unsigned lacking = 0;
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        size_t right = 0, wrong = 0;
        for (size_t i = 0; i < batch->mutants.count; i++) {
            const Mutant *mutant = &batch->mutants.items[i];
            if (!mutant->valid || !(mutant->traits >> trait & 1) || mutant->traits & lacking)
                continue;
            if (dispute_of(mutant, responses[i]) == DISPUTE_NONE)
                right++;
            else
                wrong++;
        }
        if (wrong >= LEAST_TELLING_MUTANTS && right * 10 <= wrong)
            lacking |= 1U << trait;
    }
    return lacking;
}

static Phrase rule_of(const Mutant *mutant, unsigned lacking_traits)
{
    static const char *const traits[TRAIT_COUNT] = {"any 0x08", "any rgba-deflate sprite",
                                                    "any indexed sprite", "any palette swap",
                                                    "any pixel-free sprite"};
    if (mutant->traits & lacking_traits)
        return phrase("%s", traits[__builtin_ctz(mutant->traits & lacking_traits)]);
    FindingCode rule = mutant_rule(mutant);
    return rule == FINDING_NONE ? mutant_topic(mutant) : phrase("%s", finding_kinds[rule].code);
}

static int by_kind_and_rule(const void *left, const void *right)
{
    const Disagreement *a = left, *b = right;
    if (a->dispute != b->dispute)
        return ORDER(a->dispute, b->dispute);
    int order = strcmp(a->rule.text, b->rule.text);
    return order ? order : ORDER(a->is_adler, b->is_adler);
}

static void add_case(Disagreements *groups, const Batch *batch, const Disagreement *one)
{
    FOR_EACH (group, *groups) {
        if (by_kind_and_rule(group, one) != 0)
            continue;
        group->count++;
        const Mutant *mutants = batch->mutants.items;
        if (mutants[one->smallest].bytes.size < mutants[group->smallest].bytes.size) {
            group->smallest = one->smallest;
            group->response = one->response;
        }
        return;
    }
    PUSH(*groups, *one);
}

Disagreements disagreements_find(const Batch *batch, const Response *responses,
                                 const bool allowed[FINDING_COUNT])
{
    Disagreements groups = {};
    unsigned lacking = find_lacking_traits(batch, responses);
    for (size_t i = 0; i < batch->mutants.count; i++) {
        const Mutant *mutant = &batch->mutants.items[i];
        Dispute dispute = dispute_of(mutant, responses[i]);
        if (dispute == DISPUTE_NONE ||
            (dispute == DISPUTE_ACCEPTS_MALFORMED && breaks_only(mutant, allowed)))
            continue;
        bool is_adler = mutant->breaks_only_adler && !(mutant->traits & lacking);
        add_case(&groups, batch,
                 &(Disagreement){dispute, rule_of(mutant, lacking), is_adler, 1, i, responses[i]});
    }
    SORT(groups, by_kind_and_rule);
    return groups;
}

Disagreement disagreement_of(const Batch *batch, size_t index, Response response)
{
    const Mutant *mutant = &batch->mutants.items[index];
    return (Disagreement){
        dispute_of(mutant, response), rule_of(mutant, 0), false, 1, index, response};
}

const char *dispute_name(Dispute dispute)
{
    static const char *const names[] = {"crashes",           "hangs",         "wrong-pixels",
                                        "accepts-malformed", "rejects-valid", "agrees"};
    return names[dispute];
}
