#include "analyzer/mutate/disagreements.h"

static Dispute dispute_of(const Mutant *mutant, Answer ending)
{
    if (ending == ENDING_CRASHED || ending == ENDING_HUNG)
        return ending == ENDING_CRASHED ? DISPUTE_CRASHES : DISPUTE_HANGS;
    if (mutant->valid == (ending == ENDING_ACCEPTED))
        return DISPUTE_NONE;
    return mutant->valid ? DISPUTE_REJECTS_VALID : DISPUTE_ACCEPTS_MALFORMED;
}

static Phrase rule_of(const Mutant *mutant)
{
    FindingCode rule = mutant_rule(mutant);
    return rule == FINDING_NONE ? mutant_topic(mutant) : phrase("%s", finding_kinds[rule].code);
}

static int by_kind_and_rule(const void *left, const void *right)
{
    const Disagreement *a = left, *b = right;
    return a->dispute != b->dispute ? ORDER(a->dispute, b->dispute)
                                    : strcmp(a->rule.text, b->rule.text);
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

Disagreements disagreements_find(const Batch *batch, const Response *responses)
{
    Disagreements groups = {0};
    for (size_t i = 0; i < batch->mutants.count; i++) {
        const Mutant *mutant = &batch->mutants.items[i];
        Dispute dispute = dispute_of(mutant, responses[i].ending);
        if (dispute != DISPUTE_NONE)
            add_case(&groups, batch, &(Disagreement){dispute, rule_of(mutant), 1, i, responses[i]});
    }
    SORT(groups, by_kind_and_rule);
    return groups;
}

const char *dispute_name(Dispute dispute)
{
    static const char *const names[] = {"crashes", "hangs", "accepts-malformed", "rejects-valid",
                                        "agrees"};
    return names[dispute];
}
