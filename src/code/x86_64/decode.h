/* The x86-64 decoder. Zydis stays behind it, and these exist only in a build with it. */
#pragma once

#include "code/architecture.h"

bool hl_x86_outline(const uint8_t *bytes, size_t size, uint64_t address,
                    struct hl_outline *outline);
bool hl_x86_decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_instruction *instruction);
bool hl_x86_format(const uint8_t *bytes, size_t size, uint64_t address,
                   char text[HL_INSTRUCTION_TEXT_SIZE]);
