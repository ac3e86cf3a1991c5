#include "metric/event_key.h"

#include <stdlib.h>
#include <string.h>

#include "event/modifiers.h"
#include "event/syntax.h"

struct synonym {
    const char *other;
    const char *usual;
};

static const struct synonym aliases[] = {
    {"cpu-cycles", "cycles"},
    {"branch-instructions", "branches"},
    {"faults", "page-faults"},
    {"cs", "context-switches"},
    {"migrations", "cpu-migrations"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
    {"topdown.slots", "slots"},
};

/* What the kernel's drivers open for generic events and aliases, and what later tables name. */
static const struct synonym generic_events[] = {
    {"cpu_clk_unhalted.thread", "cycles"},
    {"cpu_clk_unhalted.thread_p", "cycles"},
    {"cpu_clk_unhalted.core", "cycles"},
    {"cpu_clk_unhalted.core_p", "cycles"},
    {"cpu_clk_unhalted.ref_tsc", "ref-cycles"},
    {"inst_retired.any", "instructions"},
    {"inst_retired.any_p", "instructions"},
    {"br_inst_retired.all_branches", "branches"},
    {"br_misp_retired.all_branches", "branch-misses"},
    {"int_misc.recovery_cycles,cmask=1,edge=1", "int_misc.clears_count"},
    {"topdown_retiring.all", "topdown-retiring"},
    {"topdown_retiring.all_p", "topdown-retiring"},
    {"topdown_bad_speculation.all", "topdown-bad-spec"},
    {"topdown_bad_speculation.all_p", "topdown-bad-spec"},
    {"topdown_fe_bound.all", "topdown-fe-bound"},
    {"topdown_fe_bound.all_p", "topdown-fe-bound"},
    {"topdown_be_bound.all", "topdown-be-bound"},
    {"topdown_be_bound.all_p", "topdown-be-bound"},
    {"ls_not_halted_cyc", "cycles"},
    {"ex_ret_instr", "instructions"},
    {"ex_ret_brn", "branches"},
    {"ex_ret_brn_misp", "branch-misses"},
    {"cpu_cycles", "cycles"},
    {"inst_retired", "instructions"},
    {"cpu-clock", "task-clock"},
    {"unc_m_cas_count.rd", "cas_count_read"},
    {"unc_m_cas_count.wr", "cas_count_write"},
    {"pm_run_cyc", "cycles"},
    {"pm_run_inst_cmpl", "instructions"},
};

/* Those that change what is counted. Some people write them in capitals. */
static const struct {
    char letter;
    unsigned modifier;
} modifier_letters[] = {
    {'u', HL_KEY_USER},   {'U', HL_KEY_USER},       {'k', HL_KEY_KERNEL},
    {'K', HL_KEY_KERNEL}, {'h', HL_KEY_HYPERVISOR}, {'G', HL_KEY_GUEST},
    {'H', HL_KEY_HOST},   {'I', HL_KEY_NOT_IDLE},   {'R', HL_KEY_RETIRE_LATENCY},
};

static const char *const flag_terms[] = {"edge",  "inv",      "any",    "pc",
                                         "in_tx", "in_tx_cp", "percore"};
static const char *const idle_terms[] = {"period", "freq", "metric-id"};
static const char *const code_terms[] = {"event", "config"};
static const char *const silent_pmus[] = {"cpu",        "software", "tool",    "tracepoint",
                                          "breakpoint", "hardware", "hw_cache"};

struct parts {
    struct hl_event_key *key;
    struct hl_span label; /* of name= */
    const char *terms[HL_TERM_LIMIT];
    size_t term_count;
    struct hl_arena *arena;
    bool failed;
};

static bool is_one_of(struct hl_span word, const char *const *words, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (hl_span_is_ignoring_case(word, words[at]))
            return true;
    }
    return false;
}

static const char *usual_name(const char *name, const struct synonym *synonyms, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (strcmp(name, synonyms[at].other) == 0)
            return synonyms[at].usual;
    }
    return NULL;
}

/* False, and nothing changes, unless every letter is a modifier. */
static bool read_modifiers(struct hl_span letters, unsigned *modifiers)
{
    unsigned found = 0;
    for (size_t at = 0; at < letters.length; at++) {
        unsigned modifier = 0;
        for (size_t known = 0; known < HL_COUNT(modifier_letters); known++)
            modifier |= modifier_letters[known].letter == letters.text[at]
                            ? modifier_letters[known].modifier
                            : 0;
        if (!modifier && letters.text[at] != ':' &&
            !hl_are_modifiers((struct hl_span){letters.text + at, 1}))
            return false;
        found |= modifier;
    }
    *modifiers |= found;
    return true;
}

static void add_term(struct parts *parts, const struct hl_term *term)
{
    if (hl_span_is_ignoring_case(term->name, "name")) {
        parts->label = term->value;
        return;
    }
    if (is_one_of(term->name, idle_terms, HL_COUNT(idle_terms)))
        return;
    char *text = term->numeric
                     ? hl_arena_format(parts->arena, "%.*s=%llu", HL_SPAN_ARGUMENTS(term->name),
                                       (unsigned long long)term->number)
                     : hl_arena_format(parts->arena, "%.*s=%.*s", HL_SPAN_ARGUMENTS(term->name),
                                       HL_SPAN_ARGUMENTS(term->value));
    if (text)
        parts->terms[parts->term_count++] = hl_make_lower(text);
    parts->failed |= !text;
    parts->key->is_raw |= is_one_of(term->name, code_terms, HL_COUNT(code_terms));
}

/* NAME, NAME:u, or libpfm4's pmu::NAME:MASK:u. */
static void read_name(struct parts *parts, struct hl_span name)
{
    const char *prefix = memmem(name.text, name.length, "::", 2);
    if (prefix)
        name = hl_span_between(prefix + 2, hl_span_end(name));
    for (const char *colon;
         (colon = memrchr(name.text, ':', name.length)) &&
         read_modifiers(hl_span_between(colon, hl_span_end(name)), &parts->key->modifiers);)
        name = hl_span_between(name.text, colon);
    parts->key->written_name = name;
}

/* The head is a PMU or an event. */
static void read_terms(struct parts *parts, const struct hl_event_syntax *event)
{
    struct hl_event_key *key = parts->key;
    for (size_t at = 0; at < event->terms.count; at++) {
        const struct hl_term *term = &event->terms.items[at];
        if (term->value.text || key->written_name.length > 0 ||
            is_one_of(term->name, flag_terms, HL_COUNT(flag_terms)))
            add_term(parts, term);
        else
            read_name(parts, term->name);
    }
    if (key->written_name.length > 0 || key->is_raw)
        key->written_pmu = event->head;
    else
        read_name(parts, event->head);
    key->is_raw &= key->written_name.length == 0;
}

/* Saved counts may be called anything, so what is not an event string is a plain name. */
static void read_parts(struct parts *parts, struct hl_span text)
{
    /* "UNC_M_CAS_COUNT.RD [uncore_imc_0]" */
    const char *bracket = memrchr(text.text, '[', text.length);
    if (bracket && text.text[text.length - 1] == ']') {
        parts->key->written_pmu = hl_span_between(bracket + 1, hl_span_end(text) - 1);
        text = hl_span_trim(hl_span_between(text.text, bracket));
    }
    struct hl_error ignored;
    struct hl_scanner scanner = {text.text, text.text, &ignored};
    struct hl_event_syntax event;
    if (hl_scan_event(&scanner, &event) && event.has_terms &&
        read_modifiers(
            hl_span_between(HL_MIN(event.modifiers.text, hl_span_end(text)), hl_span_end(text)),
            &parts->key->modifiers))
        read_terms(parts, &event);
    else
        read_name(parts, text);
}

static int compare_terms(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *canonical_name(struct parts *parts)
{
    struct hl_span written = parts->key->written_name;
    char *name = hl_make_lower(hl_arena_substring(parts->arena, written.text, written.length));
    if (!name)
        return NULL;
    uint64_t code;
    if (hl_parse_raw_code(hl_span_of(name), &code)) {
        parts->key->is_raw = true;
        return hl_arena_format(parts->arena, "r%llx", (unsigned long long)code);
    }
    /* libpfm4 writes the first dot of a vendor's name as ':' and the others as '_'. */
    char separator = '.';
    for (char *mark = name; (mark = strpbrk(mark, ".:")); separator = '_')
        *mark++ = separator;
    const char *usual = usual_name(name, aliases, HL_COUNT(aliases));
    return usual ? usual : name;
}

static const char *canonical_pmu(struct hl_span pmu, struct hl_arena *arena)
{
    if (is_one_of(pmu, silent_pmus, HL_COUNT(silent_pmus)))
        return "";
    const char *lower = hl_make_lower(hl_arena_substring(arena, pmu.text, pmu.length));
    return lower && hl_starts_with(lower, "uncore_") ? lower + strlen("uncore_") : lower;
}

bool hl_event_key_parse(const char *name, const char *pmu, struct hl_arena *arena,
                        struct hl_event_key *key)
{
    *key = (struct hl_event_key){.written_pmu = hl_span_of(pmu ? pmu : ""),
                                 .written_name = hl_span_of("")};
    struct parts parts = {.key = key, .arena = arena};
    read_parts(&parts, hl_span_trim(hl_span_of(name)));
    if (parts.label.length > 0) {
        /* perf saves such an event under its label alone. */
        key->written_name = parts.label;
        key->is_raw = false;
        parts.term_count = 0;
    }
    if ((key->modifiers & HL_KEY_PRIVILEGE) == HL_KEY_PRIVILEGE)
        key->modifiers &= ~(unsigned)HL_KEY_PRIVILEGE;

    qsort((void *)parts.terms, parts.term_count, sizeof(*parts.terms), compare_terms);
    key->pmu = canonical_pmu(key->written_pmu, arena);
    key->event = canonical_name(&parts);
    for (size_t at = 0; key->event && at < parts.term_count; at++)
        key->event = hl_arena_format(arena, "%s,%s", key->event, parts.terms[at]);
    return key->pmu && key->event && !parts.failed;
}

const char *hl_event_key_generic(const char *event)
{
    return usual_name(event, generic_events, HL_COUNT(generic_events));
}

bool hl_is_core_type(const char *pmu)
{
    return hl_starts_with(pmu, "cpu_") || hl_starts_with(pmu, "armv") ||
           hl_starts_with(pmu, "apple_");
}

size_t hl_pmu_family_length(struct hl_span pmu)
{
    size_t length = pmu.length;
    while (length > 0 && hl_is_digit(pmu.text[length - 1]))
        length--;
    if (length == pmu.length || length < 2)
        return pmu.length;
    return pmu.text[length - 1] == '_' ? length - 1 : length;
}
