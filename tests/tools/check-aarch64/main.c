/*
 * Shows the aarch64 decoder to its oracles.
 *
 *     check-aarch64 describe < "ADDRESS WORD" lines   what each is decoded to, for objdump's text
 *     check-aarch64 replay PROGRAM < QEMU's log       see replay.h
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "code/aarch64/aarch64.h"
#include "replay.h"

static void describe(uint64_t address, uint32_t word)
{
    const uint8_t bytes[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                             (uint8_t)(word >> 24)};
    struct hl_instruction found;
    char text[HL_INSTRUCTION_TEXT_SIZE];
    hl_aarch64.decode(bytes, sizeof(bytes), address, &found);
    hl_aarch64.format(bytes, sizeof(bytes), address, text);
    const struct hl_memory_operand *memory = &found.access.memory;
    printf("%s\t%u %" PRIu64 " %" PRIu64 " %" PRIu64 "\t", text, found.outline.flow,
           found.outline.target, found.read, found.written);
    if (found.access.op)
        printf("%u %u %u %u %u %u %u %" PRId64 " %d %u %" PRId64, found.access.op,
               found.access.size, found.locked, memory->base, memory->index, memory->scale,
               memory->extension, memory->displacement, memory->vector_eighths,
               memory->incalculable, found.copy.offset);
    printf("\n");
}

int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[1], "replay") == 0)
        return replay(arguments[2], stdin) ? 0 : 1;
    if (count != 2 || strcmp(arguments[1], "describe") != 0)
        return 2;
    for (char line[64], *rest; fgets(line, sizeof(line), stdin);) {
        uint64_t address = strtoull(line, &rest, 16);
        describe(address, (uint32_t)strtoul(rest, NULL, 16));
    }
    return 0;
}
