#include "machine/identity.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "machine/state.h"
#include "machine/topology.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#define HOST_IS_X86 1
#else
#define HOST_IS_X86 0
#endif

#define CPUS "devices/system/cpu"

struct hypervisor_mark {
    const char *prefix;
    const char *name;
};

static const char *find_hypervisor(const struct hypervisor_mark *marks, size_t count,
                                   const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (hl_starts_with(text, marks[i].prefix))
            return marks[i].name;
    }
    return NULL;
}

static const char *keep_span(struct hl_machine *machine, struct hl_span span)
{
    return span.length > 0 ? hl_machine_keep(machine, "%.*s", HL_SPAN_ARGUMENTS(span)) : NULL;
}

static bool has_word(struct hl_span words, char separator, const char *wanted)
{
    for (struct hl_span word; words.text && hl_span_split(&words, separator, &word);) {
        if (hl_span_is(word, wanted))
            return true;
    }
    return false;
}

/* The word after `label`, which may be anywhere in the text; empty when it is not there. */
static struct hl_span word_after(const char *text, const char *label, const char *word_characters)
{
    const char *found = strstr(text, label);
    if (!found)
        return hl_span_of("");
    found += strlen(label);
    return (struct hl_span){found, strspn(found, word_characters)};
}

#if HOST_IS_X86
static void identify_x86_hypervisor(struct hl_identity *identity)
{
    static const struct hypervisor_mark signatures[] = {
        {"KVMKVMKVM", "KVM"},   {"Linux KVM Hv", "KVM"}, {"Microsoft Hv", "Hyper-V"},
        {"VMware", "VMware"},   {"XenVMM", "Xen"},       {"TCGTCG", "QEMU"},
        {"VBox", "VirtualBox"}, {"bhyve", "bhyve"},      {"ACRN", "ACRN"},
    };
    unsigned highest;
    unsigned signature[4] = {0};
    __cpuid(0x40000000, highest, signature[0], signature[1], signature[2]);
    identity->hypervisor =
        find_hypervisor(signatures, HL_COUNT(signatures), (const char *)signature);
}

/* /proc/cpuinfo would do, but the kernel composes it for every CPU. */
static void identify_x86_host(struct hl_machine *machine, struct hl_identity *identity)
{
    unsigned a, b, c, d;
    unsigned vendor[4] = {0};
    __cpuid(0, a, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, a, b, c, d);
    unsigned family = (a >> 8) & 0xf;
    unsigned model = (a >> 4) & 0xf;
    if (family == 0xf)
        family += (a >> 20) & 0xff;
    if (family >= 6)
        model |= ((a >> 16) & 0xf) << 4;

    identity->architecture = "x86";
    identity->cpuid =
        hl_machine_keep(machine, "%s-%u-%X-%X", (const char *)vendor, family, model, a & 0xf);
    identity->is_guest = c >> 31;
    if (identity->is_guest)
        identify_x86_hypervisor(identity);

    unsigned brand[13] = {0};
    for (size_t i = 0; i < 3; i++) {
        unsigned *part = brand + 4 * i;
        __cpuid(0x80000002 + i, part[0], part[1], part[2], part[3]);
    }
    identity->description = keep_span(machine, hl_span_trim(hl_span_of((const char *)brand)));
}

static uint64_t x86_host_tsc_frequency(bool is_guest)
{
    unsigned a, b, c, d;
    if (is_guest) {
        __cpuid(0x40000000, a, b, c, d);
        if (a >= 0x40000010) {
            __cpuid(0x40000010, a, b, c, d);
            return (uint64_t)a * 1000;
        }
    }
    /* The crystal's frequency, times a ratio. */
    return __get_cpuid(0x15, &a, &b, &c, &d) && a > 0 ? (uint64_t)c * b / a : 0;
}
#endif

static bool identify_x86(struct hl_machine *machine, const char *cpuinfo,
                         struct hl_identity *identity)
{
    struct hl_span vendor = hl_find_field(cpuinfo, "vendor_id");
    uint64_t family, model, stepping;
    if (!vendor.text || !hl_parse_unsigned(hl_find_field(cpuinfo, "cpu family"), 10, &family) ||
        !hl_parse_unsigned(hl_find_field(cpuinfo, "model"), 10, &model) ||
        !hl_parse_unsigned(hl_find_field(cpuinfo, "stepping"), 10, &stepping))
        return false;
    identity->architecture = "x86";
    identity->cpuid = hl_machine_keep(machine, "%.*s-%" PRIu64 "-%" PRIX64 "-%" PRIX64,
                                      HL_SPAN_ARGUMENTS(vendor), family, model, stepping);
    identity->is_guest = has_word(hl_find_field(cpuinfo, "flags"), ' ', "hypervisor");
    return true;
}

/* cpu:type:x86,ven0002fam0019mod0001:feature:,0000,0001,... */
static bool identify_x86_by_alias(struct hl_machine *machine, struct hl_buffer *scratch,
                                  struct hl_identity *identity)
{
    static const char *const vendors[] = {
        [0] = "GenuineIntel", [2] = "AuthenticAMD", [5] = "CentaurHauls", [9] = "HygonGenuine"};
    static const char digits[] = "0123456789ABCDEF";
    if (!hl_machine_read_text(machine, scratch, HL_ROOT_SYSFS, CPUS "/modalias"))
        return false;
    const char *alias = hl_buffer_string(scratch);
    uint64_t vendor, family, model;
    if (!hl_parse_unsigned(word_after(alias, "x86,ven", digits), 16, &vendor) ||
        !hl_parse_unsigned(word_after(alias, "fam", digits), 16, &family) ||
        !hl_parse_unsigned(word_after(alias, "mod", digits), 16, &model) ||
        vendor >= HL_COUNT(vendors) || !vendors[vendor])
        return false;
    identity->architecture = "x86";
    identity->cpuid =
        hl_machine_keep(machine, "%s-%" PRIu64 "-%" PRIX64, vendors[vendor], family, model);
    identity->is_guest = has_word(hl_span_of(alias), ',', "009F"); /* X86_FEATURE_HYPERVISOR */
    return true;
}

/* A guest that runs as an older processor has only the events that the architecture defines. */
static bool power_host_is_in_compatibility_mode(void)
{
    // NOLINTBEGIN(performance-no-int-to-ptr)
    const char *platform = (const char *)getauxval(AT_PLATFORM);
    const char *processor = (const char *)getauxval(AT_BASE_PLATFORM);
    // NOLINTEND(performance-no-int-to-ptr)
    return platform && processor && strcmp(platform, processor) != 0;
}

/* revision : 2.0 (pvr 0080 0200) */
static bool identify_power(struct hl_machine *machine, const char *cpuinfo,
                           struct hl_identity *identity)
{
    struct hl_span pvr = word_after(cpuinfo, "(pvr ", "0123456789abcdef ");
    if (pvr.length != 9)
        return false;
    identity->architecture = "powerpc";
    identity->cpuid = machine->has_host_procfs && power_host_is_in_compatibility_mode()
                          ? "0x00ffffff"
                          : hl_machine_keep(machine, "0x%.4s%.4s", pvr.text, pvr.text + 5);
    identity->description = keep_span(machine, hl_find_field(cpuinfo, "cpu"));
    identity->is_guest = hl_span_is(hl_find_field(cpuinfo, "platform"), "pSeries");
    if (identity->is_guest)
        identity->hypervisor = strstr(cpuinfo, "emulated by qemu") ? "QEMU" : "PowerVM";
    return true;
}

static bool identify_riscv(struct hl_machine *machine, const char *cpuinfo,
                           struct hl_identity *identity)
{
    struct hl_span vendor = hl_find_field(cpuinfo, "mvendorid");
    struct hl_span design = hl_find_field(cpuinfo, "marchid");
    struct hl_span revision = hl_find_field(cpuinfo, "mimpid");
    if (!vendor.text || !design.text || !revision.text)
        return false;
    identity->architecture = "riscv";
    identity->cpuid = hl_machine_keep(machine, "%.*s-%.*s-%.*s", HL_SPAN_ARGUMENTS(vendor),
                                      HL_SPAN_ARGUMENTS(design), HL_SPAN_ARGUMENTS(revision));
    identity->description = keep_span(machine, hl_find_field(cpuinfo, "uarch"));
    return true;
}

static void add_words(struct hl_buffer *out, struct hl_span words)
{
    for (struct hl_span word; words.text && hl_span_split(&words, ' ', &word);) {
        if (word.length > 0)
            hl_buffer_format(out, "%s%.*s", out->size > 0 ? "," : "", HL_SPAN_ARGUMENTS(word));
    }
}

static bool identify_s390(struct hl_machine *machine, struct hl_buffer *scratch,
                          struct hl_identity *identity)
{
    if (!hl_machine_read_text(machine, scratch, HL_ROOT_PROCFS, "sysinfo"))
        return false;
    struct hl_buffer cpuid = {0};
    const char *text = hl_buffer_string(scratch);
    add_words(&cpuid, hl_find_field(text, "Manufacturer"));
    add_words(&cpuid, hl_find_field(text, "Type"));
    add_words(&cpuid, hl_find_field(text, "Model"));
    identity->hypervisor = keep_span(machine, hl_find_field(text, "VM00 Control Program"));
    identity->is_guest = identity->hypervisor != NULL;

    hl_machine_read_text(machine, scratch, HL_ROOT_PROCFS, "service_levels");
    text = hl_buffer_string(scratch);
    add_words(&cpuid, word_after(text, "Counter facility: version=", "0123456789."));
    add_words(&cpuid, word_after(text, " authorization=", "0123456789abcdef"));

    identity->architecture = "s390";
    if (hl_machine_allocated(machine, !cpuid.failed))
        identity->cpuid = keep_span(machine, hl_span_of(hl_buffer_string(&cpuid)));
    hl_buffer_free(&cpuid);
    return true;
}

const char *hl_machine_midr(struct hl_machine *machine, int cpu)
{
    int64_t midr;
    if (!hl_machine_read_number(machine, &midr, HL_ROOT_SYSFS,
                                CPUS "/cpu%d/regs/identification/midr_el1", cpu))
        return NULL;
    pthread_mutex_lock(&machine->lock);
    const char *text = hl_machine_keep(machine, "0x%016" PRIx64, (uint64_t)midr);
    pthread_mutex_unlock(&machine->lock);
    return text;
}

static bool identify_arm(struct hl_machine *machine, struct hl_identity *identity)
{
    const struct hl_cpu_list *online = hl_machine_online_cpus(machine);
    identity->cpuid = hl_machine_midr(machine, online->count > 0 ? online->items[0] : 0);
    identity->architecture = identity->cpuid ? "arm64" : NULL;
    return identity->cpuid != NULL;
}

/* Where the CPU does not name the hypervisor, the firmware may. */
static void identify_hypervisor(struct hl_machine *machine, struct hl_buffer *scratch,
                                struct hl_identity *identity)
{
    static const struct hypervisor_mark products[] = {
        {"KVM", "KVM"},       {"QEMU", "QEMU"},    {"Virtual Machine", "Hyper-V"},
        {"VMware", "VMware"}, {"HVM domU", "Xen"}, {"Google Compute Engine", "KVM"},
    };
    if (hl_machine_read_text(machine, scratch, HL_ROOT_SYSFS, "class/dmi/id/product_name"))
        identity->hypervisor =
            find_hypervisor(products, HL_COUNT(products), hl_buffer_string(scratch));
    identity->is_guest |= identity->hypervisor != NULL;
}

static void load_identity(struct hl_machine *machine, struct hl_identity *identity)
{
#if HOST_IS_X86
    if (machine->has_host_procfs) {
        identify_x86_host(machine, identity);
        return;
    }
#endif
    struct hl_buffer file = {0};
    struct hl_buffer scratch = {0};
    hl_machine_read_text(machine, &file, HL_ROOT_PROCFS, "cpuinfo");
    const char *cpuinfo = hl_buffer_string(&file);
    identity->description = keep_span(machine, hl_find_field(cpuinfo, "model name"));

    (void)(identify_x86(machine, cpuinfo, identity) || identify_power(machine, cpuinfo, identity) ||
           identify_riscv(machine, cpuinfo, identity) || identify_arm(machine, identity) ||
           identify_s390(machine, &scratch, identity) ||
           identify_x86_by_alias(machine, &scratch, identity));
    if (!identity->hypervisor)
        identify_hypervisor(machine, &scratch, identity);
    hl_buffer_free(&scratch);
    hl_buffer_free(&file);
}

const struct hl_identity *hl_machine_identity(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.identity)) {
        load_identity(machine, &machine->identity);
        hl_machine_end_loading(machine, &machine->loaded.identity);
    }
    return &machine->identity;
}

const char *hl_machine_release(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.release)) {
        struct hl_buffer text = {0};
        if (hl_machine_read_text(machine, &text, HL_ROOT_PROCFS, "sys/kernel/osrelease"))
            machine->release = hl_machine_keep(machine, "%s", hl_buffer_string(&text));
        hl_buffer_free(&text);
        hl_machine_end_loading(machine, &machine->loaded.release);
    }
    return machine->release;
}

uint64_t hl_machine_tsc_frequency(struct hl_machine *machine)
{
    int64_t kilohertz;
    if (hl_machine_read_number(machine, &kilohertz, HL_ROOT_SYSFS, CPUS "/cpu0/tsc_freq_khz") &&
        kilohertz > 0)
        return (uint64_t)kilohertz * 1000;

    const struct hl_identity *identity = hl_machine_identity(machine);
#if HOST_IS_X86
    uint64_t hertz = machine->has_host_procfs ? x86_host_tsc_frequency(identity->is_guest) : 0;
    if (hertz > 0)
        return hertz;
#endif
    /* Intel's brand strings end with it: "... CPU @ 2.30GHz". */
    double gigahertz;
    if (identity->description && hl_ends_with(identity->description, "GHz") &&
        hl_parse_real(word_after(identity->description, "@ ", "0123456789."), &gigahertz) &&
        gigahertz < 1000)
        return (uint64_t)(gigahertz * 1000 + 0.5) * 1000000;
    return 0;
}
