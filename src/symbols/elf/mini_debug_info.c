#include "symbols/elf/mini_debug_info.h"

#include <lzma.h>

#include "base/buffer.h"

enum { STEP = 1 << 16, LARGEST = 256 << 20 };

static bool unpack(struct hl_cursor packed, struct hl_buffer *bytes, struct hl_error *error)
{
    lzma_stream stream = {.next_in = packed.next, .avail_in = packed.left};
    lzma_ret result = lzma_stream_decoder(&stream, LARGEST, 0);
    while (result == LZMA_OK && bytes->size <= LARGEST) {
        stream.next_out = (uint8_t *)hl_buffer_reserve(bytes, STEP);
        stream.avail_out = STEP;
        result = stream.next_out ? lzma_code(&stream, LZMA_FINISH) : LZMA_MEM_ERROR;
        bytes->size += STEP - stream.avail_out;
    }
    lzma_end(&stream);
    if (result == LZMA_MEM_ERROR)
        return hl_fail_memory(error);
    if (result == LZMA_OK || result == LZMA_MEMLIMIT_ERROR)
        return hl_fail(error, HL_ERROR_LIMIT, "its .gnu_debugdata takes more than 256 MiB");
    return result == LZMA_STREAM_END ||
           hl_fail(error, HL_ERROR_INPUT, "its .gnu_debugdata is damaged");
}

bool hl_mini_debug_info_open(struct hl_elf *inner, const struct hl_elf *binary,
                             struct hl_error *error)
{
    struct hl_elf_section section;
    struct hl_buffer bytes = {0};
    if (!hl_elf_find_section(binary, ".gnu_debugdata", &section))
        return hl_fail(error, HL_ERROR_NOT_FOUND, "it has no .gnu_debugdata");
    if (!unpack(hl_elf_contents(binary, &section), &bytes, error)) {
        hl_buffer_free(&bytes);
        return false;
    }
    return hl_elf_open_bytes(inner, bytes.data, bytes.size) ||
           hl_fail(error, HL_ERROR_INPUT, "its .gnu_debugdata is not an ELF file");
}
