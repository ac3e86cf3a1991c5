#include "sample/attr.h"

enum { FLAGS_OFFSET = 40, PRECISE_SHIFT = 15, PRECISE_MASK = 3 << PRECISE_SHIFT };

struct field {
    uint8_t offset; /* in the kernel's struct */
    uint8_t size;
    uint16_t member; /* offset in ours */
};

#define FIELD(offset, name)                                                         \
    {                                                                               \
        offset, sizeof(((struct hl_attr *)0)->name), offsetof(struct hl_attr, name) \
    }

static const struct field fields[] = {
    FIELD(0, type),
    FIELD(4, size),
    FIELD(8, config),
    FIELD(16, sample_period),
    FIELD(24, sample_type),
    FIELD(32, read_format),
    FIELD(FLAGS_OFFSET, flags),
    FIELD(48, wakeup_events),
    FIELD(52, bp_type),
    FIELD(56, config1),
    FIELD(64, config2),
    FIELD(72, branch_sample_type),
    FIELD(80, sample_regs_user),
    FIELD(88, sample_stack_user),
    FIELD(92, clockid),
    FIELD(96, sample_regs_intr),
    FIELD(104, aux_watermark),
    FIELD(108, sample_max_stack),
    FIELD(112, aux_sample_size),
    FIELD(116, aux_action),
    FIELD(120, sig_data),
    FIELD(128, config3),
    FIELD(136, config4),
    FIELD(144, simd_regs_enabled),
    FIELD(146, simd_pred_reg_qwords),
    FIELD(148, simd_vec_reg_qwords),
    FIELD(152, simd_pred_reg_intr),
    FIELD(156, simd_pred_reg_user),
    FIELD(160, simd_vec_reg_intr),
    FIELD(168, simd_vec_reg_user),
};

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

static void copy_field(uint8_t *to, const uint8_t *from, size_t size, bool swapped)
{
    for (size_t index = 0; index < size; index++)
        to[index] = from[swapped ? size - 1 - index : index];
}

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

bool hl_attr_decode(struct hl_cursor *cursor, struct hl_attr *attr)
{
    *attr = (struct hl_attr){0};
    struct hl_cursor start = *cursor;
    hl_cursor_u32(&start);
    uint32_t size = hl_cursor_u32(&start);
    if (size == 0)
        size = HL_ATTR_SIZE_FIRST;
    const uint8_t *bytes = hl_cursor_bytes(cursor, size);
    if (!bytes || size < HL_ATTR_SIZE_FIRST)
        return false;

    for (const struct field *field = fields; field < fields + HL_COUNT(fields); field++)
        if ((uint32_t)field->offset + field->size <= size)
            copy_field((uint8_t *)attr + field->member, bytes + field->offset, field->size,
                       cursor->swapped);
    if (hl_is_big_endian(cursor->swapped))
        attr->flags = mirror_flags(attr->flags, false);
    attr->precise_ip = (uint32_t)(attr->flags & PRECISE_MASK) >> PRECISE_SHIFT;
    attr->flags &= ~(uint64_t)PRECISE_MASK;
    attr->size = size;
    return true;
}

uint32_t hl_attr_needed_size(const struct hl_attr *attr)
{
    if (attr->simd_regs_enabled)
        return HL_ATTR_SIZE_KNOWN;
    return attr->config4 ? 144 : attr->config3 ? 136 : HL_ATTR_SIZE_PORTABLE;
}

void hl_attr_encode(struct hl_packer *out, const struct hl_attr *attr, uint32_t size)
{
    struct hl_attr stored = *attr;
    stored.size = size;
    stored.flags |= (attr->precise_ip << PRECISE_SHIFT) & PRECISE_MASK;
    if (hl_is_big_endian(out->swapped))
        stored.flags = mirror_flags(stored.flags, true);

    uint8_t bytes[HL_ATTR_SIZE_KNOWN] = {0};
    for (const struct field *field = fields; field < fields + HL_COUNT(fields); field++)
        copy_field(bytes + field->offset, (const uint8_t *)&stored + field->member, field->size,
                   out->swapped);
    size_t known = HL_MIN(size, sizeof(bytes));
    hl_put_bytes(out, bytes, known);
    hl_put_zeros(out, size - known);
}

const char *hl_sample_field_name(unsigned bit)
{
    return bit < HL_COUNT(sample_field_names) ? sample_field_names[bit] : NULL;
}

const char *hl_attr_flag_name(unsigned bit)
{
    return bit < HL_COUNT(flag_names) ? flag_names[bit] : NULL;
}
