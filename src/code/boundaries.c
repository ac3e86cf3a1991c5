#include "code/boundaries.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/map.h"

enum { FORMAT_MASK = 0x0f, RELATION_MASK = 0x70 };

struct frames {
    const uint8_t *bytes;
    uint64_t address;
    bool swapped;
    struct hl_map encodings; /* of addresses, by the offset of the common entry that names it */
};

/* Compilers use no other formats for 64-bit code. */
static uint64_t take_encoded(struct hl_cursor *cursor, uint8_t encoding)
{
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_sdata4:
        return (uint64_t)(int64_t)(int32_t)hl_cursor_u32(cursor);
    case DW_EH_PE_udata4:
        return hl_cursor_u32(cursor);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return hl_cursor_u64(cursor);
    default:
        cursor->overrun = true;
        return 0;
    }
}

static uint8_t address_encoding(const Dwarf_CIE *entry, bool swapped)
{
    struct hl_cursor data =
        hl_cursor_over(entry->augmentation_data, entry->augmentation_data_size, swapped);
    for (const char *letter = entry->augmentation; *letter && !data.overrun; letter++) {
        if (*letter == 'R')
            return hl_cursor_u8(&data);
        if (*letter == 'L')
            hl_cursor_u8(&data);
        else if (*letter == 'P')
            take_encoded(&data, hl_cursor_u8(&data));
        else if (*letter != 'z' && *letter != 'S')
            return DW_EH_PE_omit;
    }
    return data.overrun ? DW_EH_PE_omit : DW_EH_PE_absptr;
}

static bool add_frame(struct hl_boundaries *boundaries, const struct frames *frames,
                      const Dwarf_FDE *entry)
{
    const uint8_t *encoding = hl_map_find(&frames->encodings, &(uint64_t){entry->CIE_pointer});
    if (!encoding || (*encoding & RELATION_MASK) > DW_EH_PE_pcrel)
        return true;

    struct hl_cursor cursor =
        hl_cursor_over(entry->start, (size_t)(entry->end - entry->start), frames->swapped);
    struct hl_code_range range;
    range.start = take_encoded(&cursor, *encoding);
    range.size = take_encoded(&cursor, *encoding);
    if (*encoding & DW_EH_PE_pcrel)
        range.start += frames->address + (uint64_t)(entry->start - frames->bytes);
    return cursor.overrun || range.size == 0 || hl_array_push(boundaries, range);
}

static bool add_common_entry(struct frames *frames, uint64_t offset, const Dwarf_CIE *entry)
{
    uint8_t *encoding = hl_map_insert(&frames->encodings, &offset, NULL);
    if (encoding)
        *encoding = address_encoding(entry, frames->swapped);
    return encoding != NULL;
}

bool hl_boundaries_add_frames(struct hl_boundaries *boundaries, struct hl_cursor eh_frame,
                              uint64_t address, const unsigned char *elf_identity)
{
    Elf_Data data = {.d_buf = (void *)eh_frame.next, .d_size = eh_frame.left};
    struct frames frames = {eh_frame.next, address, eh_frame.swapped, hl_map_make(1, 1)};
    bool done = true;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next = 0; done; offset = next) {
        int status = dwarf_next_cfi(elf_identity, &data, true, offset, &next, &entry);
        if (status > 0 || next <= offset || next > data.d_size)
            break;
        if (status == 0)
            done = dwarf_cfi_cie_p(&entry) ? add_common_entry(&frames, offset, &entry.cie)
                                           : add_frame(boundaries, &frames, &entry.fde);
    }
    hl_map_free(&frames.encodings);
    return done;
}

static int compare_ranges(const void *left_pointer, const void *right_pointer)
{
    const struct hl_code_range *left = left_pointer;
    const struct hl_code_range *right = right_pointer;
    return left->start != right->start ? HL_COMPARE(left->start, right->start)
                                       : HL_COMPARE(left->size, right->size);
}

void hl_boundaries_sort(struct hl_boundaries *boundaries)
{
    hl_array_sort(boundaries, compare_ranges);
}

const struct hl_code_range *hl_boundaries_find(const struct hl_boundaries *boundaries,
                                               uint64_t address)
{
    size_t low = hl_partition_point(i, boundaries->count, boundaries->items[i].start <= address);
    const struct hl_code_range *range = low > 0 ? &boundaries->items[low - 1] : NULL;
    return range && hl_range_holds(*range, address) ? range : NULL;
}
