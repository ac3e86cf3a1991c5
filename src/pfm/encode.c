/* The functions of the interface that take an event string. */
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

#include "machine/pmu.h"
#include "pfm/full_name.h"
#include "pfm/library.h"

/* The sizes of perf_event_attr that libpfm4 4.13 assumes when it is given none, and at the most. */
enum { FIRST_ATTR_SIZE = 64, KNOWN_ATTR_SIZE = 128 };

enum { X86_USER = 1 << 16, X86_KERNEL = 1 << 17, X86_INTERRUPT = 1 << 20, X86_ENABLE = 1 << 22 };
#define ARM_IN_NO_HYPERVISOR (UINT64_C(1) << 27)
#define ARM_IN_NO_KERNEL (UINT64_C(1) << 30)
#define ARM_IN_NO_USER (UINT64_C(1) << 31)

static unsigned levels_in_pmu(const struct hl_attributes *attributes, unsigned otherwise)
{
    if (!(attributes->given & (HL_WITH(PMU_KERNEL) | HL_WITH(PMU_USER))))
        return otherwise;
    return (hl_attributes_value(attributes, HL_MODIFIER_PMU_KERNEL) ? HL_LEVEL_KERNEL : 0) |
           (hl_attributes_value(attributes, HL_MODIFIER_PMU_USER) ? HL_LEVEL_USER : 0);
}

/* What perf_events would add to the config of a core's event. */
static uint64_t control_bits(const struct hl_pfm_encoding *encoding)
{
    unsigned levels = encoding->levels;
    if (encoding->hardware.target->kind != HL_EVENT_CORE)
        return 0;
    if (strcmp(encoding->pmu->architecture, "x86") == 0)
        return X86_ENABLE | X86_INTERRUPT | (levels & HL_LEVEL_USER ? X86_USER : 0) |
               (levels & HL_LEVEL_KERNEL ? X86_KERNEL : 0);
    if (strcmp(encoding->pmu->architecture, "arm64") == 0)
        return (levels & HL_LEVEL_USER ? 0 : ARM_IN_NO_USER) |
               (levels & HL_LEVEL_KERNEL ? 0 : ARM_IN_NO_KERNEL) |
               (levels & HL_LEVEL_HYPERVISOR ? 0 : ARM_IN_NO_HYPERVISOR);
    return 0;
}

static int make_codes(const struct hl_pfm_encoding *encoding, uint64_t codes[HL_MOST_CODES])
{
    if (!encoding->event) {
        memcpy(codes, encoding->imported.codes, encoding->imported.code_count * sizeof(*codes));
        return (int)encoding->imported.code_count;
    }
    if (encoding->event->generic) {
        codes[0] = encoding->generic.config;
        return 1;
    }
    const struct hl_hardware_encoding *hardware = &encoding->hardware;
    memcpy(codes, hardware->words, HL_MOST_CODES * sizeof(*codes));
    codes[0] |= control_bits(encoding);
    return codes[2] != 0 ? 3 : hardware->has_extra_register ? 2 : 1;
}

/* Fails for a fault in `last` or earlier. */
static pfm_err_t look_up(struct hl_pfm_library *library, const char *text, enum hl_layer layer,
                         unsigned levels, enum hl_stage last, struct hl_pfm_encoding *encoding)
{
    encoding->layer = layer;
    encoding->default_levels = levels;
    pfm_err_t result = hl_pfm_look_up(library, text, encoding);
    return result != PFM_SUCCESS ? result : hl_pfm_fault(encoding->attributes, last);
}

static pfm_err_t encode_for_pmu(struct hl_pfm_library *library, const char *text, unsigned levels,
                                pfm_pmu_encode_arg_t *argument)
{
    if (!hl_pfm_size_is_valid(argument, argument->size, PFM_RAW_ENCODE_ABI0, sizeof(*argument)))
        return PFM_ERR_INVAL;
    struct hl_pfm_encoding encoding;
    pfm_err_t result = look_up(library, text, HL_LAYER_PMU, levels, HL_STAGE_PERF, &encoding);
    if (result != PFM_SUCCESS)
        return result;

    uint64_t codes[HL_MOST_CODES];
    encoding.levels = levels_in_pmu(encoding.attributes, levels);
    int count = make_codes(&encoding, codes);
    if (argument->codes && argument->count < count)
        return PFM_ERR_TOOSMALL;
    char *name = argument->fstr ? hl_pfm_full_name(&encoding, NULL) : NULL;
    if (argument->fstr && !name)
        return PFM_ERR_NOMEM;
    if (!argument->codes && !(argument->codes = calloc((size_t)count, sizeof(*codes)))) {
        free(name);
        return PFM_ERR_NOMEM;
    }
    for (int i = 0; i < count; i++)
        argument->codes[i] = codes[i];
    if (argument->fstr)
        *argument->fstr = name;
    argument->count = count;
    argument->idx = encoding.index;
    return PFM_SUCCESS;
}

/* A core that the kernel does not have under its own name takes the raw type. */
static pfm_err_t set_type(const struct hl_pfm_library *library,
                          const struct hl_pfm_encoding *encoding, struct hl_perf_attr *attr)
{
    bool is_core = encoding->pmu->type == PFM_PMU_TYPE_CORE;
    if (is_core && !encoding->event && encoding->imported_pmu.is.kernel_names == 0) {
        attr->type = HL_TYPE_RAW;
        return PFM_SUCCESS;
    }
    bool is_other_units =
        is_core && encoding->event && encoding->hardware.target->kind != HL_EVENT_CORE;
    const struct hl_pmu *unit = is_other_units
                                    ? hl_pfm_kernel_unit(library, encoding->event->entry->pmu, 0)
                                    : hl_pfm_kernel_pmu(library, encoding->pmu);
    attr->type = unit ? unit->type : HL_TYPE_RAW;
    return unit || (is_core && !is_other_units) ? PFM_SUCCESS : PFM_ERR_NOTSUPP;
}

static pfm_err_t set_event(const struct hl_pfm_library *library,
                           const struct hl_pfm_encoding *encoding, struct hl_perf_attr *attr)
{
    if (!encoding->event) {
        attr->config = encoding->imported.config;
        if (encoding->imported.has_config1)
            attr->config1 = encoding->imported.config1;
        return set_type(library, encoding, attr);
    }
    if (encoding->event->generic) {
        attr->type = encoding->event->generic->type;
        attr->config = encoding->generic.config;
        if (encoding->pmu->number == PFM_PMU_PERF_EVENT_RAW)
            attr->config1 = attr->config2 = 0;
        return PFM_SUCCESS;
    }
    const struct hl_hardware_encoding *hardware = &encoding->hardware;
    attr->config = hardware->words[0];
    if (hardware->has_extra_register)
        attr->config1 = hardware->words[1];
    if (hardware->words[2] != 0)
        attr->config2 = hardware->words[2];
    return set_type(library, encoding, attr);
}

/* A copy of a constant size is several times faster. */
static void copy_attr(void *to, const void *from, size_t size)
{
    if (HL_LIKELY(size == KNOWN_ATTR_SIZE))
        memcpy(to, from, KNOWN_ATTR_SIZE);
    else
        memcpy(to, from, size);
}

static pfm_err_t encode_for_perf(struct hl_pfm_library *library, const char *text, unsigned levels,
                                 enum hl_layer layer, pfm_perf_encode_arg_t *argument)
{
    if (!hl_pfm_size_is_valid(argument, argument->size, PFM_PERF_ENCODE_ABI0, sizeof(*argument)) ||
        !argument->attr)
        return PFM_ERR_INVAL;
    struct hl_pfm_encoding encoding;
    pfm_err_t result = look_up(library, text, layer, levels, HL_STAGE_BITS, &encoding);
    if (result != PFM_SUCCESS)
        return result;

    /* The caller's attribute may be shorter than ours, and stays as it is if anything fails. */
    struct hl_perf_attr attr;
    size_t size =
        argument->attr->size ? HL_MIN(argument->attr->size, KNOWN_ATTR_SIZE) : FIRST_ATTR_SIZE;
    if (size < KNOWN_ATTR_SIZE)
        attr = (struct hl_perf_attr){0};
    copy_attr(&attr, argument->attr, size);
    if ((result = set_event(library, &encoding, &attr)))
        return result;
    attr.exclude_host = false;
    attr.exclude_guest = encoding.pmu_levels != 0;
    hl_attributes_apply(encoding.attributes, levels, encoding.pmu_levels, &attr);
    if ((result = hl_pfm_fault(encoding.attributes, HL_STAGE_PERF)))
        return result;

    encoding.levels = hl_attributes_levels(encoding.attributes, levels);
    if (argument->fstr && !(*argument->fstr = hl_pfm_full_name(&encoding, &attr)))
        return PFM_ERR_NOMEM;
    copy_attr(argument->attr, &attr, size);
    argument->idx = encoding.index;
    argument->cpu = hl_attributes_have(encoding.attributes, HL_MODIFIER_CPU)
                        ? (int)encoding.attributes->values[HL_MODIFIER_CPU]
                        : -1;
    return PFM_SUCCESS;
}

pfm_err_t pfm_get_os_event_encoding(const char *event, int default_levels, pfm_os_t os,
                                    void *argument)
{
    struct hl_pfm_library *library = hl_pfm_library();
    if (!library)
        return PFM_ERR_NOINIT;
    if (!event || !argument || (default_levels & ~HL_PFM_ALL_LEVELS))
        return PFM_ERR_INVAL;
    if (os == PFM_OS_NONE)
        return encode_for_pmu(library, event, (unsigned)default_levels, argument);
    if (os != PFM_OS_PERF_EVENT && os != PFM_OS_PERF_EVENT_EXT)
        return PFM_ERR_NOTSUPP;
    return encode_for_perf(library, event, (unsigned)default_levels, (enum hl_layer)os, argument);
}

pfm_err_t pfm_get_event_encoding(const char *event, int default_levels, char **full_name,
                                 int *index, uint64_t **codes, int *count)
{
    if (!event || !codes || !count || !*codes != !*count)
        return PFM_ERR_INVAL;
    pfm_pmu_encode_arg_t argument = {.codes = *codes, .fstr = full_name, .count = *count};
    pfm_err_t result = pfm_get_os_event_encoding(event, default_levels, PFM_OS_NONE, &argument);
    if (result != PFM_SUCCESS)
        return result;
    *codes = argument.codes;
    *count = argument.count;
    if (index)
        *index = argument.idx;
    return PFM_SUCCESS;
}

pfm_err_t pfm_get_perf_event_encoding(const char *event, int default_levels,
                                      struct perf_event_attr *attr, char **full_name, int *index)
{
    pfm_perf_encode_arg_t argument = {.attr = attr, .fstr = full_name};
    pfm_err_t result =
        pfm_get_os_event_encoding(event, default_levels, PFM_OS_PERF_EVENT_EXT, &argument);
    if (result == PFM_SUCCESS && index)
        *index = argument.idx;
    return result;
}

int pfm_find_event(const char *event)
{
    struct hl_pfm_library *library = hl_pfm_library();
    if (!library)
        return PFM_ERR_NOINIT;
    if (!event)
        return PFM_ERR_INVAL;
    /* The attributes must exist, but need not make an event that encodes. */
    struct hl_pfm_encoding encoding;
    pfm_err_t result = look_up(library, event, HL_LAYER_PMU, 0, HL_STAGE_REPEATS, &encoding);
    return result != PFM_SUCCESS ? result : encoding.index;
}
