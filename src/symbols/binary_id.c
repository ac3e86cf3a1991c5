#include "symbols/binary_id.h"

#include <elf.h>

#include "base/cursor.h"

static bool all_zero(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != 0)
            return false;
    }
    return true;
}

struct hl_binary_id hl_binary_id_make(const void *bytes, size_t size)
{
    struct hl_binary_id id = {0};
    size = HL_MIN(size, sizeof(id.bytes));
    if (!all_zero(bytes, size)) {
        memcpy(id.bytes, bytes, size);
        id.size = size;
    }
    return id;
}

bool hl_binary_id_matches(const struct hl_binary_id *wanted, const struct hl_binary_id *found)
{
    if (wanted->size == 0 || found->size == 0)
        return false;
    size_t common = HL_MIN(wanted->size, found->size);
    if (memcmp(wanted->bytes, found->bytes, common) != 0)
        return false;
    if (wanted->size < found->size)
        return wanted->size == HL_BUILD_ID_RECORDED;
    return all_zero(wanted->bytes + common, wanted->size - common);
}

struct hl_binary_id_text hl_binary_id_format(const struct hl_binary_id *id)
{
    static const char digits[] = "0123456789abcdef";
    struct hl_binary_id_text result = {0};
    for (size_t i = 0; i < id->size; i++) {
        result.text[2 * i] = digits[id->bytes[i] >> 4];
        result.text[2 * i + 1] = digits[id->bytes[i] & 15];
    }
    return result;
}

struct hl_binary_id hl_binary_id_from_notes(const void *notes, size_t size)
{
    struct hl_cursor cursor = hl_cursor_over(notes, size, false);
    while (cursor.left > 0) {
        uint64_t owner_size = hl_cursor_u32(&cursor);
        uint64_t value_size = hl_cursor_u32(&cursor);
        uint32_t type = hl_cursor_u32(&cursor);
        const uint8_t *owner = hl_cursor_bytes(&cursor, (owner_size + 3) / 4 * 4);
        const uint8_t *value = hl_cursor_bytes(&cursor, value_size);
        if (owner && value && type == NT_GNU_BUILD_ID && owner_size == sizeof(ELF_NOTE_GNU) &&
            memcmp(owner, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0)
            return hl_binary_id_make(value, (size_t)value_size);
        hl_cursor_bytes(&cursor, -value_size % 4);
    }
    return (struct hl_binary_id){0};
}
