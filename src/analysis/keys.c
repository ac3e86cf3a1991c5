#include "analysis/keys.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "base/text.h"

static const struct hl_key keys[] = {
    {"op", "Operation", HL_KEY_LABEL, 0, hl_key_op},
    {"mem", "Memory access", HL_KEY_LABEL, 0, hl_key_mem, .fill = hl_fill_mem},
    {"level", "Level", HL_KEY_LABEL, 0, hl_key_level, .fill = hl_fill_level},
    {"locality", "Locality", HL_KEY_LABEL, 0, hl_key_locality},
    {"snoop", "Snoop", HL_KEY_LABEL, 0, hl_key_snoop},
    {"tlb", "TLB access", HL_KEY_LABEL, 0, hl_key_tlb},
    {"locked", "Locked", HL_KEY_LABEL, 0, hl_key_locked},
    {"blocked", "Blocked", HL_KEY_LABEL, 0, hl_key_blocked},
    {"region", "Region", HL_KEY_LABEL, 0, hl_key_region},
    {"local_weight", "Latency", HL_KEY_NUMBER, 0, hl_key_latency, "no latency was recorded"},

    {"sym", "Symbol", HL_KEY_LABEL_OR_ADDRESS, HL_NEED_CODE, hl_key_symbol, .fill = hl_fill_symbol},
    {"dso", "Shared object", HL_KEY_LABEL, HL_NEED_CODE, hl_key_dso, .fill = hl_fill_dso},
    {"srcline", "Source line", HL_KEY_LABEL, HL_NEED_CODE, hl_key_source_line},
    {"callers", "Callers", HL_KEY_LABEL, HL_NEED_CALLERS, hl_key_callers},

    {"data", "Data", HL_KEY_LABEL, HL_NEED_DATUM, hl_key_data},
    {"type", "Type", HL_KEY_LABEL, HL_NEED_DATUM, hl_key_type},
    {"field", "Field", HL_KEY_LABEL, HL_NEED_DATUM, hl_key_field},
    {"symbol_daddr", "Data symbol", HL_KEY_LABEL_OR_ADDRESS, HL_NEED_DATA, hl_key_data_symbol},
    {"dso_daddr", "Data object", HL_KEY_LABEL, HL_NEED_DATA_MAPPING, hl_key_data_dso},
    {"dcacheline", "Cache line", HL_KEY_OWNED_ADDRESS, HL_NEED_DATA_MAPPING, hl_key_cache_line,
     "no exact data address"},
    {"phys_daddr", "Physical address", HL_KEY_ADDRESS, 0, hl_key_physical_address,
     "no physical address was recorded"},
    {"data_page_size", "Page size", HL_KEY_LABEL, 0, hl_key_page_size},
    {"data_node", "Data node", HL_KEY_NUMBER, 0, hl_key_data_node,
     "no physical address, or no memory topology, was recorded"},

    {"comm", "Command", HL_KEY_LABEL, 0, hl_key_comm},
    {"pid", "Process", HL_KEY_NUMBER, 0, hl_key_pid, "no process ID was recorded"},
    {"tid", "Thread", HL_KEY_NUMBER, 0, hl_key_tid, "no thread ID was recorded"},
    {"cpu", "CPU", HL_KEY_NUMBER, 0, hl_key_cpu, "no CPU was recorded"},
    {"node", "Node", HL_KEY_NUMBER, 0, hl_key_node, "no CPU, or no NUMA topology, was recorded"},
};

const struct hl_key hl_function_key = {"sym", "Function", HL_KEY_LABEL, HL_NEED_CODE,
                                       hl_key_function_name};

/* perf's other spellings. */
static const struct {
    const char *alias, *name;
} aliases[] = {{"symbol", "sym"}, {"tgid", "pid"}};

static const struct hl_key *find(struct hl_span name)
{
    for (size_t i = 0; i < HL_COUNT(aliases); i++) {
        if (hl_span_is_ignoring_case(name, aliases[i].alias))
            name = hl_span_of(aliases[i].name);
    }
    for (size_t i = 0; i < HL_COUNT(keys); i++) {
        if (hl_span_is_ignoring_case(name, keys[i].name))
            return &keys[i];
    }
    return NULL;
}

const struct hl_key *hl_key_named(const char *name)
{
    return find(hl_span_of(name));
}

static bool fail_unknown(struct hl_span name, struct hl_error *error)
{
    hl_error_set(error, HL_ERROR_USAGE, HL_NO_POSITION, "'%.*s' is not a sort key; the keys are",
                 HL_SPAN_ARGUMENTS(name));
    for (size_t i = 0; i < HL_COUNT(keys); i++)
        hl_error_append(error, "%s %s", i ? "," : "", keys[i].name);
    return false;
}

static bool has_key(const struct hl_key_list *list, const struct hl_key *key)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == key)
            return true;
    }
    return false;
}

bool hl_keys_parse(struct hl_key_list *list, const char *text, struct hl_error *error)
{
    struct hl_span name = hl_span_of(text);
    if (name.length == 0)
        return fail_unknown(name, error);
    for (struct hl_span rest = name; hl_span_split(&rest, ',', &name);) {
        const struct hl_key *key = find(hl_span_trim(name));
        if (!key)
            return fail_unknown(name, error);
        if (has_key(list, key))
            continue;
        if (list->count == HL_MOST_KEYS)
            return hl_fail(error, HL_ERROR_USAGE, "at most %d sort keys can be used at once",
                           HL_MOST_KEYS);
        list->items[list->count++] = key;
    }
    return true;
}

int hl_key_compare(const struct hl_key *key, struct hl_key_value left, struct hl_key_value right)
{
    if (left.label == right.label ||
        (key->form == HL_KEY_OWNED_ADDRESS && left.number != right.number))
        return HL_COMPARE(left.number, right.number);
    if (key->form == HL_KEY_OWNED_ADDRESS)
        return HL_COMPARE(left.label, right.label);
    if (!left.label || !right.label)
        return left.label ? -1 : 1;
    return strcmp(hl_key_text(left), hl_key_text(right));
}

struct hl_column hl_key_column(const struct hl_key *key)
{
    bool is_text = key->form == HL_KEY_LABEL || key->form == HL_KEY_LABEL_OR_ADDRESS;
    return (struct hl_column){key->name, key->heading,
                              is_text ? HL_COLUMN_ELASTIC : HL_COLUMN_PLAIN};
}

struct hl_value hl_key_show(const struct hl_key *key, struct hl_key_value value,
                            struct hl_key_room *room)
{
    if (key->form == HL_KEY_LABEL || (key->form == HL_KEY_LABEL_OR_ADDRESS && value.label))
        return hl_text(hl_key_text(value));
    if (key->form == HL_KEY_LABEL_OR_ADDRESS) {
        snprintf(room->text, sizeof(room->text), "0x%016" PRIx64, value.number);
        return hl_text(room->text);
    }
    if (value.number == HL_NO_NUMBER)
        return HL_NULL;
    return key->form == HL_KEY_NUMBER ? hl_unsigned(value.number) : hl_hex(value.number);
}
