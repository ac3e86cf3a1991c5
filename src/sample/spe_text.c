#include "sample/spe_text.h"

enum { VECTOR_LENGTH = 1, TILE_SIZE };

/* The first form whose class and masked payload match describes an operation. */
static const struct operation_form {
    enum hl_spe_class operation_class;
    uint8_t mask, value;
    const char *label;
    int size;
    const char *bits[8];
} forms[] = {
    {HL_SPE_CLASS_OTHER, 0x89, 0x08, "SVE-OTHER", VECTOR_LENGTH, {[1] = "FP", "PRED"}},
    {HL_SPE_CLASS_OTHER, 0x89, 0x88, "SME-OTHER", TILE_SIZE, {[1] = "FP"}},
    {HL_SPE_CLASS_OTHER, 0xff, 0x00, "OTHER INSN-OTHER"},
    {HL_SPE_CLASS_OTHER, 0xf8, 0x00, "OTHER", 0, {"COND-SELECT", "FP", "ASE"}},
    {HL_SPE_CLASS_MEMORY, 0xfe, 0x00, " GP-REG"},
    {HL_SPE_CLASS_MEMORY, 0xfe, 0x04, " SIMD-FP"},
    {HL_SPE_CLASS_MEMORY, 0xfe, 0x10, " UNSPEC-REG"},
    {HL_SPE_CLASS_MEMORY, 0xfe, 0x30, " NV-SYSREG"},
    {HL_SPE_CLASS_MEMORY, 0xfe, 0x14, " MTE-TAG"},
    {HL_SPE_CLASS_MEMORY, 0xe2, 0x02, "", 0, {[2] = "AT", "EXCL", "AR"}},
    {HL_SPE_CLASS_MEMORY, 0x0a, 0x08, " SVE-SME-REG", VECTOR_LENGTH, {[2] = "PRED", [7] = "SG"}},
    {HL_SPE_CLASS_MEMORY, 0xfe, 0x20, " MEMCPY"},
    {HL_SPE_CLASS_MEMORY, 0xff, 0x25, " MEMSET"},
    {HL_SPE_CLASS_MEMORY, 0xfa, 0x40, " GCS", 0, {[2] = "COMM"}},
    {HL_SPE_CLASS_BRANCH, 0x00, 0x00, "B", 0, {"COND", "IND", "GCS"}},
};

static const char *const event_labels[] = {
    "EXCEPTION-GEN", "RETIRED",          "L1D-ACCESS",
    "L1D-REFILL",    "TLB-ACCESS",       "TLB-REFILL",
    "NOT-TAKEN",     "MISPRED",          "LLC-ACCESS",
    "LLC-REFILL",    "REMOTE-ACCESS",    "ALIGNMENT",
    [16] = "TXN",    "SVE-PARTIAL-PRED", "SVE-EMPTY-PRED",
    "L2D-ACCESS",    "L2D-MISS",         "HITM",
    "LFB",           "SNOOPED",          "STREAMING-SVE",
    "SMCU",
};

static void add_number(struct hl_buffer *out, const char *before, uint64_t number)
{
    hl_buffer_add_text(out, before);
    hl_buffer_add_decimal(out, number, 0);
}

static void add_hex(struct hl_buffer *out, const char *label, uint64_t number)
{
    hl_buffer_add_text(out, label);
    hl_buffer_add_text(out, " 0x");
    hl_buffer_add_hex(out, number, 0);
}

/* Returns the bits that have no label. */
static uint64_t add_labels(struct hl_buffer *out, const char *const *labels, size_t count,
                           uint64_t bits)
{
    for (size_t bit = 0; bit < count; bit++) {
        if (labels[bit] && bits >> bit & 1) {
            hl_buffer_add_char(out, ' ');
            hl_buffer_add_text(out, labels[bit]);
            bits ^= UINT64_C(1) << bit;
        }
    }
    return bits;
}

static void add_events(struct hl_buffer *out, uint64_t events)
{
    hl_buffer_add_text(out, "EV");
    uint64_t own = add_labels(out, event_labels, HL_COUNT(event_labels), events);
    for (const char *before = " IMPDEF:"; own != 0; own &= own - 1, before = ",")
        add_number(out, before, (uint64_t)__builtin_ctzll(own));
}

static void add_operation(struct hl_buffer *out, enum hl_spe_class operation_class,
                          uint64_t payload)
{
    static const char *const calls[] = {"", " CR-BL", " CR-RET", " CR-NON-BL-RET"};
    const struct operation_form *form = forms, *end = forms + HL_COUNT(forms);
    while (form < end &&
           (form->operation_class != operation_class || (payload & form->mask) != form->value))
        form++;
    if (operation_class == HL_SPE_CLASS_MEMORY)
        hl_buffer_add_text(out, hl_spe_is_store(payload) ? "ST" : "LD");
    if (form == end) {
        add_hex(out, operation_class == HL_SPE_CLASS_OTHER ? "OTHER" : "", payload);
        return;
    }
    hl_buffer_add_text(out, form->label);
    if (form->size == VECTOR_LENGTH)
        add_number(out, " EVLEN ", 32U << (payload >> 4 & 7));
    if (form->size == TILE_SIZE)
        add_number(out, " ETS ", 128U << ((payload >> 3 & 14) | (payload >> 2 & 1)));
    add_labels(out, form->bits, HL_COUNT(form->bits), payload);
    if (operation_class == HL_SPE_CLASS_BRANCH)
        hl_buffer_add_text(out, calls[payload >> 3 & 3]);
}

static void add_code_address(struct hl_buffer *out, const char *label, uint64_t payload)
{
    add_hex(out, label, payload & HL_SPE_ADDRESS_BITS);
    add_number(out, " el", payload >> 61 & 3);
    add_number(out, " ns=", payload >> 63);
}

static void add_physical_address(struct hl_buffer *out, const char *label, uint64_t payload)
{
    add_hex(out, label, payload & HL_SPE_ADDRESS_BITS);
    add_number(out, " ns=", payload >> 63);
    add_number(out, " ch=", payload >> 62 & 1);
    hl_buffer_add_text(out, " pat=");
    hl_buffer_add_hex(out, payload >> 56 & 0xf, 0);
}

void hl_spe_add_text(struct hl_buffer *out, const struct hl_spe_packet *packet)
{
    static const char *const labels[] = {
        [HL_SPE_PC] = "PC",
        [HL_SPE_BRANCH_TARGET] = "TGT",
        [HL_SPE_VIRTUAL_ADDRESS] = "VA",
        [HL_SPE_PHYSICAL_ADDRESS] = "PA",
        [HL_SPE_PREVIOUS_TARGET] = "PBT",
        [HL_SPE_TOTAL_LATENCY] = " TOT",
        [HL_SPE_ISSUE_LATENCY] = " ISSUE",
        [HL_SPE_TRANSLATION_LATENCY] = " XLAT",
        [HL_SPE_DATA_SOURCE] = "DATA-SOURCE ",
        [HL_SPE_CONTEXT] = "CONTEXT",
        [HL_SPE_OTHER_ADDRESS] = "ADDR",
        [HL_SPE_OTHER_COUNTER] = "",
        [HL_SPE_PADDING] = "PAD",
        [HL_SPE_TIMESTAMP] = "TS ",
        [HL_SPE_END] = "END",
        [HL_SPE_BAD] = "BAD",
    };
    const char *label = labels[packet->kind];
    switch (packet->kind) {
    case HL_SPE_PC:
    case HL_SPE_BRANCH_TARGET:
    case HL_SPE_PREVIOUS_TARGET:
        add_code_address(out, label, packet->payload);
        break;
    case HL_SPE_PHYSICAL_ADDRESS:
        add_physical_address(out, label, packet->payload);
        break;
    case HL_SPE_VIRTUAL_ADDRESS:
    case HL_SPE_OTHER_ADDRESS:
        add_hex(out, label, packet->payload);
        break;
    case HL_SPE_TOTAL_LATENCY:
    case HL_SPE_ISSUE_LATENCY:
    case HL_SPE_TRANSLATION_LATENCY:
    case HL_SPE_OTHER_COUNTER:
        add_number(out, "LAT ", packet->payload);
        hl_buffer_add_text(out, label);
        break;
    case HL_SPE_EVENTS:
        add_events(out, packet->payload);
        break;
    case HL_SPE_OPERATION:
        add_operation(out, (enum hl_spe_class)packet->index, packet->payload);
        break;
    case HL_SPE_CONTEXT:
        add_hex(out, label, packet->payload);
        add_number(out, " el", packet->index + 1);
        break;
    case HL_SPE_DATA_SOURCE:
    case HL_SPE_TIMESTAMP:
        add_number(out, label, packet->payload);
        break;
    default:
        hl_buffer_add_text(out, label);
    }
    if (packet->kind == HL_SPE_OTHER_ADDRESS || packet->kind == HL_SPE_OTHER_COUNTER)
        add_number(out, " index=", packet->index);
}
