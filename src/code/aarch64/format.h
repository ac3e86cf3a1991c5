/*
 * Instructions as text, spelled as by GNU objdump. Vector and rare instructions are shown as
 * `.inst` and their word, with their memory operand as a comment.
 */
#pragma once

#include "code/architecture.h"

void hl_a64_format(uint32_t word, const struct hl_instruction *instruction,
                   char text[HL_INSTRUCTION_TEXT_SIZE]);
