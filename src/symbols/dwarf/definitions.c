#include "symbols/dwarf/definitions.h"

static bool add(struct hl_definitions *definitions, const struct hl_finding *finding)
{
    if (finding->kind == HL_FINDING_THREAD_LOCAL)
        return hl_array_push(&definitions->thread_locals, *finding);
    bool added;
    struct hl_definition *known =
        hl_map_insert(&definitions->by_key, (uint64_t[]){finding->kind, finding->key}, &added);
    if (!known)
        return false;
    known->is_ambiguous |=
        !added && (known->size != finding->size || finding->kind == HL_FINDING_UNPLACED);
    if (added || (uintptr_t)finding->entry < (uintptr_t)known->entry) {
        known->entry = finding->entry;
        known->size = finding->size;
    }
    return true;
}

bool hl_definitions_add(struct hl_definitions *definitions, const struct hl_skimmer *skimmer)
{
    if (definitions->by_key.key_words == 0)
        definitions->by_key = hl_map_make(2, sizeof(struct hl_definition));
    for (size_t i = 0; i < skimmer->findings.count; i++) {
        if (!add(definitions, &skimmer->findings.items[i]))
            return false;
    }
    return true;
}

const struct hl_definition *hl_definitions_find(const struct hl_definitions *definitions,
                                                enum hl_finding_kind kind, uint64_t key)
{
    return definitions->by_key.count > 0
               ? hl_map_find(&definitions->by_key, (uint64_t[]){kind, key})
               : NULL;
}

void hl_definitions_free(struct hl_definitions *definitions)
{
    hl_map_free(&definitions->by_key);
    hl_array_free(&definitions->thread_locals);
}
