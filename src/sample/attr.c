#include "sample/attr.h"

enum { PRECISE_SHIFT = 15, PRECISE_MASK = 3 << PRECISE_SHIFT };

static const char *const sample_field_names[] = {
    "IP",
    "TID",
    "TIME",
    "ADDR",
    "READ",
    "CALLCHAIN",
    "ID",
    "CPU",
    "PERIOD",
    "STREAM_ID",
    "RAW",
    "BRANCH_STACK",
    "REGS_USER",
    "STACK_USER",
    "WEIGHT",
    "DATA_SRC",
    "IDENTIFIER",
    "TRANSACTION",
    "REGS_INTR",
    "PHYS_ADDR",
    "AUX",
    "CGROUP",
    "DATA_PAGE_SIZE",
    "CODE_PAGE_SIZE",
    "WEIGHT_STRUCT",
};

static const char *const flag_names[] = {
    "disabled",
    "inherit",
    "pinned",
    "exclusive",
    "exclude_user",
    "exclude_kernel",
    "exclude_hv",
    "exclude_idle",
    "mmap",
    "comm",
    "freq",
    "inherit_stat",
    "enable_on_exec",
    "task",
    "watermark",
    NULL,
    NULL,
    "mmap_data",
    "sample_id_all",
    "exclude_host",
    "exclude_guest",
    "exclude_callchain_kernel",
    "exclude_callchain_user",
    "mmap2",
    "comm_exec",
    "use_clockid",
    "context_switch",
    "write_backward",
    "namespaces",
    "ksymbol",
    "bpf_event",
    "aux_output",
    "cgroup",
    "text_poke",
    "build_id",
    "inherit_thread",
    "remove_on_exec",
    "sigtrap",
    "defer_callchain",
    "defer_output",
};

/*
 * A big-endian compiler hands out bit fields from the top of the word, but keeps the order of the
 * bits inside a field. Converts in either direction.
 */
static uint64_t mirror_flags(uint64_t word, bool to_big_endian)
{
    uint64_t mirrored = 0;
    for (unsigned bit = 0; bit < 64; bit++) {
        unsigned in_field = bit == PRECISE_SHIFT       ? bit + 1
                            : bit == PRECISE_SHIFT + 1 ? bit - 1
                                                       : bit;
        unsigned big = 63 - in_field;
        mirrored |= to_big_endian ? (word >> bit & 1) << big : (word >> big & 1) << bit;
    }
    return mirrored;
}

/* Turns an attribute of the other byte order into the host's, or the host's into the other. */
static void swap_attr(struct hl_perf_attr *attr, bool to_big_endian)
{
    uint64_t *const words[] = {
        &attr->config,
        &attr->sample_period,
        &attr->sample_type,
        &attr->read_format,
        &attr->config1,
        &attr->config2,
        &attr->branch_sample_type,
        &attr->sample_regs_user,
        &attr->sample_regs_intr,
        &attr->sig_data,
        &attr->config3,
        &attr->config4,
    };
    uint32_t *const half_words[] = {
        &attr->type,
        &attr->size,
        &attr->wakeup_events,
        &attr->bp_type,
        &attr->sample_stack_user,
        (uint32_t *)&attr->clockid,
        &attr->aux_watermark,
        &attr->aux_sample_size,
        &attr->aux_action,
    };
    for (size_t index = 0; index < HL_COUNT(words); index++)
        *words[index] = __builtin_bswap64(*words[index]);
    for (size_t index = 0; index < HL_COUNT(half_words); index++)
        *half_words[index] = __builtin_bswap32(*half_words[index]);
    attr->sample_max_stack = __builtin_bswap16(attr->sample_max_stack);

    /* Bits can only be mirrored while the word's bytes are in the host's order. */
    bool is_from_host = to_big_endian != HL_HOST_IS_BIG_ENDIAN;
    attr->flags = is_from_host ? __builtin_bswap64(mirror_flags(attr->flags, to_big_endian))
                               : mirror_flags(__builtin_bswap64(attr->flags), to_big_endian);
}

bool hl_attr_decode(struct hl_cursor *cursor, struct hl_perf_attr *attr)
{
    *attr = (struct hl_perf_attr){0};
    struct hl_cursor start = *cursor;
    hl_cursor_u32(&start);
    uint32_t size = hl_cursor_u32(&start);
    if (size == 0)
        size = HL_ATTR_SIZE_FIRST;
    const uint8_t *bytes = hl_cursor_bytes(cursor, size);
    if (!bytes || size < HL_ATTR_SIZE_FIRST)
        return false;

    /* Every published size is a whole number of words, so no field is cut in two. */
    memcpy(attr, bytes, HL_MIN(size - size % sizeof(uint64_t), sizeof(*attr)));
    if (cursor->swapped)
        swap_attr(attr, HL_HOST_IS_BIG_ENDIAN);
    attr->size = size;
    return true;
}

uint32_t hl_attr_needed_size(const struct hl_perf_attr *attr)
{
    return attr->config4 ? 144 : attr->config3 ? 136 : HL_ATTR_SIZE_PORTABLE;
}

void hl_attr_encode(struct hl_packer *out, const struct hl_perf_attr *attr, uint32_t size)
{
    struct hl_perf_attr stored = *attr;
    stored.size = size;
    if (out->swapped)
        swap_attr(&stored, !HL_HOST_IS_BIG_ENDIAN);
    size_t known = HL_MIN(size, sizeof(stored));
    hl_put_bytes(out, &stored, known);
    hl_put_zeros(out, size - known);
}

uint64_t hl_attr_flags(const struct hl_perf_attr *attr)
{
    uint64_t flags = HL_HOST_IS_BIG_ENDIAN ? mirror_flags(attr->flags, false) : attr->flags;
    return flags & ~(uint64_t)PRECISE_MASK;
}

void hl_attr_set_flags(struct hl_perf_attr *attr, uint64_t flags)
{
    flags |= (uint64_t)attr->precise_ip << PRECISE_SHIFT;
    attr->flags = HL_HOST_IS_BIG_ENDIAN ? mirror_flags(flags, true) : flags;
}

const char *hl_sample_field_name(unsigned bit)
{
    return bit < HL_COUNT(sample_field_names) ? sample_field_names[bit] : NULL;
}

const char *hl_attr_flag_name(unsigned bit)
{
    return bit < HL_COUNT(flag_names) ? flag_names[bit] : NULL;
}
