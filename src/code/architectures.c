#include "code/architectures.h"

#include <elf.h>

#include "base/compiler.h"
#include "code/aarch64/aarch64.h"
#include "code/x86_64/x86_64.h"

/* Without a decoder, only the registers of a result and of a first argument are of use. */
#define CONVENTION_ONLY(elf_machine, stack, frame, first)                                          \
    &(const struct hl_architecture)                                                                \
    {                                                                                              \
        .machine = (elf_machine), .stack_pointer = (stack), .frame_pointer = (frame),              \
        .result = (first), .result_address = (first), .arguments = {(first)}, .argument_count = 1, \
        .preserved = HL_REGISTER_BIT(stack)                                                        \
    }

static const struct hl_architecture *const architectures[] = {
    &hl_x86_64,
    &hl_aarch64,
    CONVENTION_ONLY(EM_PPC64, 1, 31, 3),
    CONVENTION_ONLY(EM_RISCV, 2, 8, 10),
    CONVENTION_ONLY(EM_S390, 15, 11, 2),
    CONVENTION_ONLY(EM_ARM, 13, 11, 0),
};

const struct hl_architecture *hl_architecture_of(unsigned machine)
{
    for (size_t i = 0; i < HL_COUNT(architectures); i++) {
        if (architectures[i]->machine == machine)
            return architectures[i];
    }
    return NULL;
}

const struct hl_architecture *hl_host_architecture(void)
{
#if defined(__x86_64__)
    return &hl_x86_64;
#elif defined(__aarch64__)
    return &hl_aarch64;
#else
    return NULL;
#endif
}
