#include "code/calls.h"

#include "base/compiler.h"

/* Each chunk is read with the rest of a call that starts in it. */
enum { REACH = 2 << 20, CHUNK = 4096, ALIGNMENT = 4, OVERLAP = 4 };

/* The start of the callee's section or an earlier address, as far as the reach goes. */
static uint64_t first_address(const struct hl_code *code, uint64_t callee)
{
    uint64_t first = callee - callee % ALIGNMENT;
    for (uint64_t step = REACH / 2; step >= ALIGNMENT; step /= 2) {
        uint8_t byte;
        if (step <= first && code->read(code->source, first - step, &byte, 1) > 0)
            first -= step;
    }
    return first;
}

size_t hl_find_calls(const struct hl_code *code, uint64_t callee, uint64_t *calls, size_t most)
{
    size_t count = 0;
    for (uint64_t address = first_address(code, callee);
         count < most && address < callee + REACH;) {
        uint8_t bytes[CHUNK + OVERLAP];
        size_t size = code->read(code->source, address, bytes, sizeof(bytes));
        if (size == 0 && address > callee)
            break;
        size_t at = size > 0 ? code->architecture->find_call(bytes, size, address, callee) : 0;
        if (at < size)
            calls[count++] = address + at;
        address += at < size ? at + ALIGNMENT : HL_MAX(HL_MIN(size, CHUNK), ALIGNMENT);
    }
    return count;
}
