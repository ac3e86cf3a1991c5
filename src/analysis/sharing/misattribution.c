#include "analysis/sharing/misattribution.h"

enum {
    MOST_USES = 256,    /* each is compared with each */
    LEAST_EXPECTED = 5, /* samples; missing them all has a chance under 1% */
    STRAY_RATIO = 100,
};

struct line {
    const struct hl_use **uses;
    size_t count;
};

static bool overlap(const struct hl_use_key *one, const struct hl_use_key *other)
{
    return one->memory.position < other->memory.position + HL_MAX(other->size, 1U) &&
           other->memory.position < one->memory.position + HL_MAX(one->size, 1U);
}

/* The certain samples of a thread on the bytes of `place`, or on the whole line for NULL. */
static double certain_samples(struct line line, uint32_t tid, const struct hl_use *place)
{
    double samples = 0;
    for (size_t at = 0; at < line.count; at++) {
        const struct hl_use *use = line.uses[at];
        if (use->key.tid == tid && !use->key.less_certain &&
            (!place || overlap(&use->key, &place->key)))
            samples += (double)use->samples;
    }
    return samples;
}

static bool has_exact_store(struct line line, const struct hl_use *hit)
{
    for (size_t at = 0; at < line.count; at++) {
        const struct hl_use_key *key = &line.uses[at]->key;
        if (key->tid == hit->key.tid && !key->whole_watchpoint && key->size < hit->key.size &&
            key->classes & HL_CLASSES_WRITING && overlap(key, &hit->key))
            return true;
    }
    return false;
}

static bool is_misattributed(struct line line, const struct hl_use *use)
{
    if (use->key.whole_watchpoint)
        return has_exact_store(line, use);
    if (!use->key.less_certain || certain_samples(line, use->key.tid, use) > 0)
        return false;
    double elsewhere = certain_samples(line, use->key.tid, NULL);
    if (elsewhere > STRAY_RATIO * (double)use->samples)
        return true;

    for (size_t at = 0; at < line.count; at++) {
        const struct hl_use *rival = line.uses[at];
        if (rival->key.tid == use->key.tid || rival->key.ip != use->key.ip ||
            rival->key.memory.position != use->key.memory.position)
            continue;
        /* Had both come the same way, their certain samples would be alike. */
        double here = certain_samples(line, rival->key.tid, use);
        bool rival_is_elsewhere = certain_samples(line, rival->key.tid, NULL) > here;
        if ((here >= LEAST_EXPECTED && here * (double)use->samples >= (double)rival->samples) ||
            (elsewhere >= LEAST_EXPECTED && !rival_is_elsewhere))
            return true;
        /* A plain store seldom stalls, so it is no likelier than the jump. */
        if (!(use->key.classes & HL_CLASS_BIT(LOAD)) && (elsewhere > 0 || !rival_is_elsewhere))
            return true;
    }
    return false;
}

size_t hl_drop_misattributed_uses(const struct hl_use **uses, size_t count)
{
    if (count > MOST_USES)
        return count;
    bool misattributed[MOST_USES];
    for (size_t at = 0; at < count; at++)
        misattributed[at] = is_misattributed((struct line){uses, count}, uses[at]);
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        if (!misattributed[at])
            uses[kept++] = uses[at];
    }
    return kept;
}
