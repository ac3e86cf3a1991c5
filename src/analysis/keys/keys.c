#include "analysis/keys/keys.h"

#include "analysis/keys/address.h"
#include "analysis/keys/callers.h"
#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"
#include "analysis/keys/own_code.h"
#include "analysis/keys/task.h"

// clang-format off
static const struct hl_key *const keys[] = {
    &hl_op_key, &hl_mem_key, &hl_level_key, &hl_locality_key, &hl_snoop_key, &hl_tlb_key,
    &hl_locked_key, &hl_blocked_key, &hl_region_key, &hl_latency_key, &hl_instruction_latency_key,
    &hl_retire_latency_key, &hl_stage_cycles_key, &hl_issue_latency_key,
    &hl_translation_latency_key,

    &hl_symbol_key, &hl_symbol_offset_key, &hl_dso_key, &hl_source_line_key, &hl_source_file_key,
    &hl_own_symbol_key, &hl_own_line_key, &hl_callers_key, &hl_distinct_function_key,
    &hl_instruction_key,

    &hl_data_key, &hl_type_key, &hl_field_key, &hl_evidence_key,

    &hl_data_symbol_key, &hl_data_dso_key, &hl_cache_line_key, &hl_physical_address_key,
    &hl_page_size_key, &hl_code_page_size_key, &hl_data_node_key,

    &hl_comm_key, &hl_pid_key, &hl_tid_key, &hl_cpu_key, &hl_node_key, &hl_socket_key, &hl_time_key,
};
// clang-format on

/* perf's other spellings. */
static const struct {
    const char *name;
    const struct hl_key *key;
} aliases[] = {
    {"symbol", &hl_symbol_key},
    {"tgid", &hl_pid_key},
    {"local_ins_lat", &hl_instruction_latency_key},
    {"local_retire_lat", &hl_retire_latency_key},
    {"local_p_stage_cyc", &hl_stage_cycles_key},
};

const struct hl_key *hl_key_at(size_t index)
{
    return index < HL_COUNT(keys) ? keys[index] : NULL;
}

const struct hl_key *hl_key_find(struct hl_span name, struct hl_error *error)
{
    for (size_t i = 0; i < HL_COUNT(aliases); i++) {
        if (hl_span_is_ignoring_case(hl_span_trim(name), aliases[i].name))
            return aliases[i].key;
    }
    for (size_t i = 0; i < HL_COUNT(keys); i++) {
        if (hl_span_is_ignoring_case(hl_span_trim(name), keys[i]->name))
            return keys[i];
    }
    hl_error_set(error, HL_ERROR_USAGE, HL_NO_POSITION, "'%.*s' is not a sort key; the keys are",
                 (int)HL_MIN(name.length, 100), name.text);
    for (size_t i = 0; i < HL_COUNT(keys); i++)
        hl_error_append(error, "%s %s", i ? "," : "", keys[i]->name);
    return NULL;
}

bool hl_keys_parse(struct hl_key_list *list, const char *text, struct hl_error *error)
{
    struct hl_span name = hl_span_of(text);
    if (name.length == 0)
        return hl_key_find(name, error);
    for (struct hl_span rest = name; hl_span_split(&rest, ',', &name);) {
        const struct hl_key *key = hl_key_find(name, error);
        if (!key)
            return false;
        if (hl_key_index(list, key) < list->count)
            continue;
        if (list->count == HL_MOST_KEYS)
            return hl_fail(error, HL_ERROR_USAGE, "at most %d sort keys can be used at once",
                           HL_MOST_KEYS);
        list->items[list->count++] = key;
    }
    return true;
}
