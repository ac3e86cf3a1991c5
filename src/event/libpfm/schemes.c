#include "event/libpfm/schemes.h"

#include "base/compiler.h"

#define BIT(number) (UINT64_C(1) << (number))

/* Of an x86 event select register. */
#define USER BIT(16)
#define KERNEL BIT(17)
#define EDGE BIT(18)
#define INTERRUPT BIT(20)
#define ENABLE BIT(22)
#define COUNTER_MASK (UINT64_C(0xff) << 24)
#define AMD_GUEST BIT(40)
#define AMD_HOST BIT(41)

#define ARM_LEVELS (BIT(27) | BIT(30) | BIT(31))

enum { UNIT_MASK_SHIFT = 8, EVENT_SELECT = 0xff };
enum { DEFAULT_LOAD_LATENCY = 3, DEFAULT_STALL = 1 };

// clang-format off
#define SELECT(shift, width) {HL_REGISTER_SELECT, shift, width}
#define FILTER(number, shift, width) {HL_REGISTER_FILTER_##number, shift, width}
#define HELD(name) {HL_REGISTER_##name, 0, 16}
#define FLAG(name, description, ...) {{name, sizeof(name) - 1}, true, 0, 1, description, __VA_ARGS__}
#define NUMBER(name, smallest, largest, description, ...) \
    {{name, sizeof(name) - 1}, false, smallest, largest, description, __VA_ARGS__}

#define IN_KERNEL(bit) FLAG("k", "count in the kernel", SELECT(bit, 1), .level = HL_LEVEL_KERNEL)
#define IN_USER(bit) FLAG("u", "count in user code", SELECT(bit, 1), .level = HL_LEVEL_USER)
#define EDGES FLAG("e", "count the times that the condition starts, not its cycles", SELECT(18, 1))
#define INVERTED FLAG("i", "count the cycles that stay below the threshold", SELECT(23, 1))
#define THRESHOLD(name, width) \
    NUMBER(name, 0, BIT(width) - 1, "count the cycles with this many events or more", SELECT(24, width))
#define REQUESTER(name, largest, what, shift, width, ...) \
    NUMBER(name, 0, largest, "count the requests of this " what, FILTER(0, shift, width), \
           .enables = SELECT(19, 1), __VA_ARGS__)
#define NODES(...) NUMBER("nf", 1, 255, "a bit for each node to count", __VA_ARGS__, .only_if_needed = true)

/* Each list is in libpfm4's order, which the catalog stores and full names follow. */
static const struct hl_modifier_rule intel_core[] = {
    IN_KERNEL(17), IN_USER(16), EDGES, INVERTED, THRESHOLD("c", 8),
    FLAG("t", "count for every thread of the core", SELECT(21, 1)),
    NUMBER("ldlat", 1, 65535, "keep the loads slower than this many cycles", HELD(THRESHOLD)),
    FLAG("intx", "count only inside transactions", SELECT(32, 1)),
    FLAG("intxcp", "leave out the transactions that abort", SELECT(33, 1)),
    NUMBER("fe_thres", 1, 4095, "the shortest front-end stall, in cycles", HELD(STALL)),
};

static const struct hl_modifier_rule nehalem_uncore[] = {
    EDGES, INVERTED, THRESHOLD("c", 8),
    FLAG("o", "reset the count of a queue's entries", SELECT(17, 1)),
};

enum { UNCORE_EDGE, UNCORE_INVERT, UNCORE_THREAD = 4, UNCORE_FREQUENCY = 7 };
enum { UNCORE_REMOTE_MEMORY = 18, UNCORE_DESTINATION, UNCORE_REQUESTER };

static const struct hl_modifier_rule server_uncore[] = {
    EDGES, INVERTED, THRESHOLD("t", 8), THRESHOLD("t", 5),
    REQUESTER("tf", 1, "thread of a core", 0, 1, .shown = SELECT(19, 1)),
    REQUESTER("cf", 15, "core", 1, 3),
    NODES(FILTER(0, 10, 8)),
    NUMBER("ff", 0, 255, "the lowest frequency to count, in units of 100 MHz", HELD(THRESHOLD)),
    NUMBER("addr", 0, BIT(40) - 1, "the physical address to match", FILTER(0, 6, 40)),
    NODES(FILTER(1, 0, 16)),
    FLAG("isoc", "count isochronous requests", FILTER(1, 31, 1)),
    FLAG("nc", "count requests that are not coherent", FILTER(1, 30, 1)),
    REQUESTER("cf", 63, "core", 1, 5),
    REQUESTER("tf", 7, "thread of a core", 0, 3),
    REQUESTER("cf", 64, "core", 3, 6),
    FLAG("loc", "count requests to the local node", FILTER(1, 1, 1)),
    FLAG("rem", "count requests to remote nodes", FILTER(1, 0, 1)),
    FLAG("lmem", "count requests to local memory", FILTER(1, 1, 1)),
    FLAG("rmem", "count requests to remote memory", FILTER(1, 5, 1), .shown = FILTER(1, 0, 1)),
    NUMBER("dnid", 0, 15, "the node that packets go to", FILTER(0, 8, 4), .enables = FILTER(0, 13, 1)),
    NUMBER("rcsnid", 0, 15, "the node that requested them", FILTER(0, 14, 4), .enables = FILTER(0, 18, 1)),
    THRESHOLD("t", 6),
    FLAG("occ_i", "invert the test of the occupancy", SELECT(30, 1)),
    FLAG("occ_e", "count the times that the occupancy passes the test", SELECT(31, 1)),
};

enum { AMD_GUEST_MODIFIER = 6 };

static const struct hl_modifier_rule amd[] = {
    IN_KERNEL(17), IN_USER(16), EDGES, INVERTED, THRESHOLD("c", 8),
    FLAG("h", "count only in the host", SELECT(41, 1), .level = HL_LEVEL_HYPERVISOR),
    FLAG("g", "count only in guests", SELECT(40, 1)),
};

static const struct hl_modifier_rule arm[] = {
    IN_KERNEL(30), IN_USER(31),
    FLAG("hv", "count in the hypervisor", SELECT(27, 1), .level = HL_LEVEL_HYPERVISOR),
};
// clang-format on

static bool fail(struct hl_imported_encoding *encoding, enum hl_fault fault, const char *reason)
{
    return hl_imported_fail(encoding, fault, (struct hl_span){0}, reason);
}

static bool fail_at(struct hl_imported_encoding *encoding, enum hl_fault fault, unsigned modifier,
                    const char *reason)
{
    struct hl_attributes *attributes = &encoding->attributes;
    return hl_attributes_have(attributes, modifier)
               ? hl_imported_fail(encoding, fault, attributes->places[modifier], reason)
               : fail(encoding, fault, reason);
}

/* `kernel_bits` are those that perf_events sets by itself. */
static bool set_select(struct hl_imported_encoding *encoding, uint64_t bits, uint64_t kernel_bits)
{
    encoding->codes[0] = encoding->registers[HL_REGISTER_SELECT] |= bits;
    encoding->config = encoding->codes[0] & ~kernel_bits;
    return true;
}

static void set_extra_register(struct hl_imported_encoding *encoding, uint64_t value)
{
    encoding->codes[1] = encoding->config1 = value;
    encoding->code_count = 2;
    encoding->has_config1 = true;
}

static bool finish_plain(struct hl_imported_encoding *encoding)
{
    return set_select(encoding, 0, 0);
}

static bool finish_arm(struct hl_imported_encoding *encoding)
{
    return set_select(encoding, 0, ARM_LEVELS);
}

static uint64_t select_of_amd(const struct hl_libpfm_event *event)
{
    uint64_t code = hl_wide_value(event->is.code);
    /* IBS has registers of its own, with only a bit to enable it. */
    if (event->is.flags & (HL_ROW_IBS_FETCH | HL_ROW_IBS_OP))
        return event->is.flags & HL_ROW_IBS_FETCH ? BIT(48) : BIT(17);
    return (code & EVENT_SELECT) | (code >> 8 & 0xf) << 32 | ENABLE | INTERRUPT;
}

static bool finish_amd(struct hl_imported_encoding *encoding)
{
    return set_select(encoding, (encoding->mask_bits & 0xff) << UNIT_MASK_SHIFT,
                      ENABLE | INTERRUPT | USER | KERNEL | AMD_GUEST | AMD_HOST);
}

static bool finish_nehalem_uncore(struct hl_imported_encoding *encoding)
{
    return set_select(encoding, encoding->mask_bits << UNIT_MASK_SHIFT | ENABLE | INTERRUPT,
                      ENABLE | INTERRUPT);
}

static bool place_stall_length(struct hl_imported_encoding *encoding)
{
    const struct hl_bits in_mask = {0, 8, 12};
    uint64_t *length = &encoding->registers[HL_REGISTER_STALL];
    uint64_t own = hl_bits_value(in_mask, &encoding->mask_bits);
    if (own != 0 && *length != 0 && *length != own &&
        (encoding->fixed_modifiers & HL_WITH(FE_THRES)))
        return fail_at(encoding, HL_FAULT_ALREADY_SET, HL_MODIFIER_FE_THRES,
                       "contradicts the value that the mask sets");
    *length = own != 0 ? own : *length != 0 ? *length : DEFAULT_STALL;
    hl_bits_set(in_mask, &encoding->mask_bits, *length);
    return true;
}

static bool place_load_latency(struct hl_imported_encoding *encoding)
{
    uint64_t *latency = &encoding->registers[HL_REGISTER_THRESHOLD];
    if (!(encoding->typed_flags & HL_ROW_TAKES_LDLAT))
        return *latency == 0 || fail_at(encoding, HL_FAULT_MISPLACED, HL_MODIFIER_LDLAT,
                                        "works only with a mask that measures load latency");
    *latency = *latency != 0 ? *latency : DEFAULT_LOAD_LATENCY;
    set_extra_register(encoding, *latency);
    return true;
}

static bool finish_intel_core(struct hl_imported_encoding *encoding)
{
    uint32_t flags = encoding->has_whole_code ? 0 : encoding->event.is.flags;
    if (encoding->groups >> encoding->last_group >> 1)
        return fail(encoding, HL_FAULT_COMBINATION, "has a mask that excludes one of the others");
    if ((flags & HL_ROW_FRONTEND) && (encoding->typed_flags & HL_ROW_TAKES_FE_THRES) &&
        !place_stall_length(encoding))
        return false;

    bool has_register = flags & (HL_ROW_OFFCORE | HL_ROW_FRONTEND);
    if (has_register)
        set_extra_register(encoding, encoding->mask_bits);
    else if (encoding->registers[HL_REGISTER_FILTER_0] != 0)
        set_extra_register(encoding, encoding->registers[HL_REGISTER_FILTER_0]);
    set_select(encoding,
               (has_register ? 0 : encoding->mask_bits << UNIT_MASK_SHIFT) | ENABLE | INTERRUPT,
               ENABLE | INTERRUPT | USER | KERNEL);
    if (!place_load_latency(encoding))
        return false;
    return !(encoding->pmu->is.flags & HL_PMU_EDGE_NEEDS_THRESHOLD) ||
           (encoding->config & (EDGE | COUNTER_MASK)) != EDGE ||
           fail_at(encoding, HL_FAULT_MISPLACED, HL_MODIFIER_EDGE,
                   "needs a threshold, such as c=1");
}

static bool counts_occupancy(const struct hl_imported_encoding *encoding)
{
    enum { USES_OCCUPANCY_COUNTER = 0x80 };
    return (encoding->pmu->is.flags & HL_PMU_HAS_OCCUPANCY) &&
           (encoding->event.is.code.low & USES_OCCUPANCY_COUNTER);
}

/* A power control unit has four frequency bands, with an event and a byte of the filter each. */
static void place_frequency(struct hl_imported_encoding *encoding)
{
    enum { FIRST_BAND_EVENT = 0xb };
    uint64_t *registers = encoding->registers;
    uint64_t band = (registers[HL_REGISTER_SELECT] & EVENT_SELECT) - FIRST_BAND_EVENT;
    registers[HL_REGISTER_FILTER_0] = registers[HL_REGISTER_THRESHOLD] << (band % 8 * 8);
}

/*
 * A full name gives every filter a value, even those that are off. libpfm4 takes them all for
 * chosen when it reads one back, and so counts something else; hwlens's own encoder does not.
 */
static bool is_in_full_name(const struct hl_imported_encoding *encoding, unsigned modifier)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    return encoding->layer == HL_LAYER_ANY && hl_attributes_have(attributes, modifier) &&
           hl_attributes_have(attributes, UNCORE_EDGE) &&
           __builtin_popcountll(attributes->given & HL_PMU_MODIFIERS) >= 4;
}

static void disable_idle_filters(struct hl_imported_encoding *encoding)
{
    const struct hl_bits thread_and_core = FILTER(0, 0, 6);
    static const unsigned filters[] = {UNCORE_THREAD, UNCORE_DESTINATION, UNCORE_REQUESTER};
    for (size_t i = 0; i < HL_COUNT(filters); i++) {
        const struct hl_modifier_rule *rule = &server_uncore[filters[i]];
        if (is_in_full_name(encoding, filters[i]) &&
            hl_bits_value(filters[i] == UNCORE_THREAD ? thread_and_core : rule->bits,
                          encoding->registers) == 0)
            hl_bits_set(rule->enables, encoding->registers, 0);
    }
}

static void complete_request_filter(struct hl_imported_encoding *encoding)
{
    enum { TOR_INSERTS = 0x35, TOR_OCCUPANCY = 0x36 };
    enum { EVERY_REQUEST = 0x3b, EVERY_OPCODE = 0x8, EVERY_PLACE = 0x23 };
    const struct hl_bits opcodes = FILTER(1, 9, 20);
    uint64_t *registers = encoding->registers;
    uint64_t *filter = &registers[HL_REGISTER_FILTER_1];
    uint64_t event = registers[HL_REGISTER_SELECT] & EVENT_SELECT;
    if (event != TOR_INSERTS && event != TOR_OCCUPANCY)
        return;
    if (*filter == 0 || (*filter == EVERY_PLACE && is_in_full_name(encoding, UNCORE_REMOTE_MEMORY)))
        *filter = EVERY_REQUEST;
    else if (hl_bits_value(opcodes, registers) != 0)
        *filter &= ~(uint64_t)EVERY_OPCODE;
}

static bool set_select_and_filters(struct hl_imported_encoding *encoding)
{
    const uint64_t *registers = encoding->registers;
    uint32_t flags = encoding->event.is.flags;
    uint64_t first = encoding->codes[1] = registers[HL_REGISTER_FILTER_0];
    uint64_t second = encoding->codes[2] = registers[HL_REGISTER_FILTER_1];
    bool filters = first != 0 || (flags & HL_ROW_ALWAYS_FILTERS) ||
                   hl_bits_value(server_uncore[UNCORE_THREAD].enables, registers);
    encoding->code_count = second != 0 ? 3 : filters ? 2 : 1;
    set_select(encoding,
               hl_wide_value(encoding->event.is.code) | encoding->mask_bits << UNIT_MASK_SHIFT, 0);
    if (flags & HL_ROW_FILTER_IN_SELECT) {
        encoding->config |= first << 32;
        return true;
    }
    /* The kernel takes both filters from config1. */
    encoding->has_config1 = encoding->code_count > 1;
    encoding->config1 = first | second << 32;
    return true;
}

static bool finish_server_uncore(struct hl_imported_encoding *encoding)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    if (encoding->event.is.masks.count > 0 && attributes->mask_count == 0 &&
        !attributes->has_raw_mask)
        return fail(encoding, HL_FAULT_MISPLACED, "needs a unit mask");
    if (attributes->mask_count > 1 && counts_occupancy(encoding))
        return fail(encoding, HL_FAULT_COMBINATION, "counts the cores in one state at a time");
    if (hl_attributes_have(attributes, UNCORE_FREQUENCY))
        place_frequency(encoding);
    if (encoding->pmu->is.flags & HL_PMU_FILTERS_TOR)
        complete_request_filter(encoding);
    disable_idle_filters(encoding);
    return set_select_and_filters(encoding);
}

const struct hl_scheme hl_schemes[HL_SCHEME_COUNT] = {
    [HL_SCHEME_PLAIN] = {.finish = finish_plain},
    [HL_SCHEME_INTEL_CORE] = {intel_core, HL_COUNT(intel_core), 0x3, UNIT_MASK_SHIFT,
                              .finish = finish_intel_core},
    [HL_SCHEME_NEHALEM_UNCORE] = {nehalem_uncore, HL_COUNT(nehalem_uncore), 0, UNIT_MASK_SHIFT,
                                  .finish = finish_nehalem_uncore},
    [HL_SCHEME_INTEL_SERVER_UNCORE] = {server_uncore, HL_COUNT(server_uncore), 0, UNIT_MASK_SHIFT,
                                       .completes_every_group = true,
                                       .finish = finish_server_uncore},
    [HL_SCHEME_AMD] = {amd, HL_COUNT(amd), 0x23, .select = select_of_amd, .finish = finish_amd},
    [HL_SCHEME_ARM] = {arm, HL_COUNT(arm), 0x7, .levels_exclude = true, .finish = finish_arm},
};

struct hl_bits hl_bits_of_modifier(const struct hl_imported_encoding *encoding, unsigned modifier)
{
    if (modifier <= UNCORE_INVERT && counts_occupancy(encoding))
        return (struct hl_bits)SELECT(modifier == UNCORE_EDGE ? 31 : 30, 1);
    return hl_scheme_of(encoding->pmu)->modifiers[modifier].bits;
}

bool hl_asks_for_guests(const struct hl_imported_encoding *encoding)
{
    return encoding->pmu->is.scheme == HL_SCHEME_AMD &&
           hl_attributes_value(&encoding->attributes, AMD_GUEST_MODIFIER);
}
