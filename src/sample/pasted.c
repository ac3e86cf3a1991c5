#include "sample/pasted.h"

#include "sample/ibs_fields.h"

#define LONGEST_NAME 64

#define ZEN4_CAPABILITIES HL_IBS_ZEN4_EXTENSIONS
#define ZEN5_CAPABILITIES (ZEN4_CAPABILITIES | HL_IBS_LOAD_LATENCY_FILTER | HL_IBS_PAGE_SIZE)
#define ZEN6_CAPABILITIES (ZEN5_CAPABILITIES | HL_IBS_REMOTE_SOCKET | HL_IBS_STREAMING_STORE)

/* A core's name stands for its server part. */
static const struct {
    const char *core, *product;
    unsigned family, model;
} models[] = {
    {"zen", "naples", 0x17, 0x01}, {"zen1", "naples", 0x17, 0x01}, {"zen2", "rome", 0x17, 0x31},
    {"zen3", "milan", 0x19, 0x01}, {"zen4", "genoa", 0x19, 0x11},  {"zen4c", "bergamo", 0x19, 0xa0},
    {"zen5", "turin", 0x1a, 0x02}, {"zen6", "venice", 0x1a, 0x50},
};

/* Lower-case letters and digits only. */
struct plain_name {
    char text[LONGEST_NAME];
};

static struct plain_name plain_name_of(struct hl_span name)
{
    struct plain_name plain = {{0}};
    size_t length = 0;
    for (size_t i = 0; i < name.length && length < LONGEST_NAME - 1; i++) {
        if (hl_is_letter(name.text[i]) || hl_is_digit(name.text[i]))
            plain.text[length++] = hl_lower(name.text[i]);
    }
    return plain;
}

static const char *without_prefix(const char *text, const char *prefix)
{
    return hl_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

static struct hl_span without_suffix(struct hl_span span, const char *suffix)
{
    size_t length = strlen(suffix);
    if (span.length > length &&
        hl_span_is_ignoring_case((struct hl_span){span.text + span.length - length, length},
                                 suffix))
        span.length -= length;
    return span;
}

bool hl_parse_pasted_hex(struct hl_span text, uint64_t *value, struct hl_error *error)
{
    static const char *const suffixes[] = {",", ";", "ull", "ul", "h"};
    struct hl_span digits = hl_span_trim(text);
    for (size_t i = 0; i < HL_COUNT(suffixes); i++)
        digits = without_suffix(digits, suffixes[i]);
    if (digits.length > 2 && digits.text[0] == '0' && hl_lower(digits.text[1]) == 'x')
        digits = (struct hl_span){digits.text + 2, digits.length - 2};

    bool has_digit = false;
    *value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        uint64_t digit;
        if (strchr("_`'", digits.text[i]))
            continue;
        has_digit = hl_parse_unsigned((struct hl_span){digits.text + i, 1}, 16, &digit);
        if (!has_digit)
            break;
        if (*value >> 60)
            return hl_fail(error, HL_ERROR_INPUT,
                           "'%.*s' has more than 64 bits; values are read as hex",
                           HL_SPAN_ARGUMENTS(text));
        *value = *value << 4 | digit;
    }
    return has_digit ||
           hl_fail(error, HL_ERROR_INPUT, "'%.*s' is not a hex number", HL_SPAN_ARGUMENTS(text));
}

static bool same_register(struct hl_span typed, const char *name)
{
    struct plain_name left = plain_name_of(typed);
    struct plain_name right = plain_name_of(hl_span_of(name));
    return strcmp(without_prefix(without_prefix(left.text, "msramd64"), "ibs"),
                  without_prefix(right.text, "ibs")) == 0;
}

bool hl_ibs_parse_register(struct hl_span text, enum hl_ibs_register *which, struct hl_error *error)
{
    uint64_t msr;
    struct plain_name plain = plain_name_of(text);
    bool is_number =
        hl_parse_pasted_hex(hl_span_of(without_prefix(plain.text, "msr")), &msr, error);
    for (*which = 0; *which < HL_IBS_REGISTER_COUNT; ++*which) {
        const struct hl_ibs_layout *layout = hl_ibs_layout(*which);
        if (same_register(text, layout->name) || same_register(text, layout->vendor_name) ||
            (is_number && msr == layout->msr))
            return true;
    }
    hl_error_set(error, HL_ERROR_USAGE, HL_NO_POSITION, "'%.*s' is not an IBS register; they are",
                 HL_SPAN_ARGUMENTS(text));
    for (enum hl_ibs_register known = 0; known < HL_IBS_REGISTER_COUNT; known++)
        hl_error_append(error, "%s %s", known ? "," : "", hl_ibs_layout(known)->name);
    return false;
}

static unsigned usual_capabilities(const struct hl_ibs_cpu *cpu)
{
    if (hl_ibs_is_zen6_or_later(cpu))
        return ZEN6_CAPABILITIES;
    if (cpu->family == 0x1a)
        return ZEN5_CAPABILITIES;
    return cpu->family == 0x19 && !hl_ibs_is_zen3(cpu) ? ZEN4_CAPABILITIES : 0;
}

static bool set_model_by_name(struct hl_ibs_cpu *cpu, const char *text)
{
    struct plain_name plain = plain_name_of(hl_span_of(text));
    /* libpfm4 puts the family first: amd64_fam19h_zen4. */
    const char *core = hl_starts_with(plain.text, "amd") ? strstr(plain.text, "zen") : plain.text;
    for (size_t i = 0; core && i < HL_COUNT(models); i++) {
        if (strcmp(core, models[i].core) == 0 || strcmp(core, models[i].product) == 0) {
            cpu->family = models[i].family;
            cpu->model = models[i].model;
            return true;
        }
    }
    return false;
}

bool hl_ibs_parse_model(const char *text, struct hl_ibs_cpu *cpu, struct hl_error *error)
{
    if (!set_model_by_name(cpu, text) && !hl_ibs_cpu_set_cpuid(cpu, text))
        return hl_fail(error, HL_ERROR_USAGE,
                       "'%s' is not an AMD CPU; give zen1 to zen6, or a CPUID such as "
                       "AuthenticAMD,25,17,1 (decimal) or AuthenticAMD-25-11-1 (hex model)",
                       text);
    cpu->capabilities = usual_capabilities(cpu);
    return true;
}

static bool add_capability(struct hl_span word, unsigned *capabilities, struct hl_error *error)
{
    /* perf's header shows them as name=1. */
    word = without_suffix(word, "=1");
    for (unsigned bit = 0; bit < HL_IBS_CAPABILITY_COUNT; bit++) {
        if (hl_span_is_ignoring_case(word, hl_ibs_capability_name(1U << bit))) {
            *capabilities |= 1U << bit;
            return true;
        }
    }
    /* fetchlat exists, but changes no register. */
    if (word.length == 0 || hl_span_is(word, "none") || hl_span_is(word, "fetchlat"))
        return true;

    hl_error_set(error, HL_ERROR_USAGE, HL_NO_POSITION, "'%.*s' is not an IBS capability; they are",
                 HL_SPAN_ARGUMENTS(word));
    for (unsigned bit = 0; bit < HL_IBS_CAPABILITY_COUNT; bit++)
        hl_error_append(error, "%s %s", bit ? "," : "", hl_ibs_capability_name(1U << bit));
    return false;
}

bool hl_ibs_parse_capabilities(const char *text, unsigned *capabilities, struct hl_error *error)
{
    *capabilities = 0;
    while (*text) {
        size_t length = strcspn(text, ", \t\r\n");
        if (!add_capability((struct hl_span){text, length}, capabilities, error))
            return false;
        text += length + (text[length] != '\0');
    }
    return true;
}
