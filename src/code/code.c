#include "code/code.h"

bool hl_code_decode(const struct hl_code *code, uint64_t address,
                    struct hl_instruction *instruction)
{
    uint8_t bytes[HL_LONGEST_INSTRUCTION];
    size_t size = code->read(code->source, address, bytes, sizeof(bytes));
    return code->architecture->decode(bytes, size, address, instruction);
}

bool hl_code_format(const struct hl_code *code, uint64_t address,
                    char text[HL_INSTRUCTION_TEXT_SIZE])
{
    uint8_t bytes[HL_LONGEST_INSTRUCTION];
    size_t size = code->read(code->source, address, bytes, sizeof(bytes));
    return code->architecture->format && code->architecture->format(bytes, size, address, text);
}
