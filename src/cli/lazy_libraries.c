/*
 * Zydis and ISA-L come without archives, and libm's goes only with a static libc. Loading the three
 * takes a sixth of the time of `stat`. So the command defines the functions that it uses, and each
 * loads its library when first called.
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/messages.h"

typedef void any_function(void);

static inline any_function *find(any_function *_Atomic *known, const char *file, const char *name)
{
    any_function *function = atomic_load_explicit(known, memory_order_acquire);
    if (function)
        return function;
    void *library = dlopen(file, RTLD_LAZY);
    void *address = library ? dlsym(library, name) : NULL;
    if (!address) {
        hl_say("cannot load a library: %s", dlerror());
        _exit(HL_EXIT_FAILED);
    }
    memcpy((void *)&function, (const void *)&address, sizeof(function));
    atomic_store_explicit(known, function, memory_order_release);
    return function;
}

#define LOADED(file, name)                             \
    __extension__({                                    \
        static any_function *_Atomic known;            \
        (__typeof__(name) *)find(&known, file, #name); \
    })

#if defined(HL_LOADS_LIBM) && defined(__GLIBC__)
#include <gnu/lib-names.h>
#include <math.h>

#define OF_ONE(type, name)               \
    type name(double x)                  \
    {                                    \
        return LOADED(LIBM_SO, name)(x); \
    }

#define OF_TWO(name)                        \
    double name(double x, double y)         \
    {                                       \
        return LOADED(LIBM_SO, name)(x, y); \
    }

OF_ONE(long long, llround)
OF_ONE(double, log)
OF_ONE(double, log10)
OF_ONE(double, round)
OF_ONE(double, sqrt)
OF_TWO(fmax)
OF_TWO(fmin)
OF_TWO(fmod)
OF_TWO(hypot)
OF_TWO(pow)
#endif

#ifdef HL_ZYDIS_FILE
#include <Zydis/Zydis.h>

#define ZYDIS(name) LOADED(HL_ZYDIS_FILE, name)

ZyanStatus ZydisDecoderInit(ZydisDecoder *decoder, ZydisMachineMode machine_mode,
                            ZydisStackWidth stack_width)
{
    return ZYDIS(ZydisDecoderInit)(decoder, machine_mode, stack_width);
}

ZyanStatus ZydisDecoderDecodeInstruction(const ZydisDecoder *decoder, ZydisDecoderContext *context,
                                         const void *buffer, ZyanUSize length,
                                         ZydisDecodedInstruction *instruction)
{
    return ZYDIS(ZydisDecoderDecodeInstruction)(decoder, context, buffer, length, instruction);
}

ZyanStatus ZydisDecoderDecodeFull(const ZydisDecoder *decoder, const void *buffer, ZyanUSize length,
                                  ZydisDecodedInstruction *instruction,
                                  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT])
{
    return ZYDIS(ZydisDecoderDecodeFull)(decoder, buffer, length, instruction, operands);
}

ZydisRegisterClass ZydisRegisterGetClass(ZydisRegister reg)
{
    return ZYDIS(ZydisRegisterGetClass)(reg);
}

ZydisRegister ZydisRegisterGetLargestEnclosing(ZydisMachineMode mode, ZydisRegister reg)
{
    return ZYDIS(ZydisRegisterGetLargestEnclosing)(mode, reg);
}

ZyanStatus ZydisFormatterInit(ZydisFormatter *formatter, ZydisFormatterStyle style)
{
    return ZYDIS(ZydisFormatterInit)(formatter, style);
}

ZyanStatus ZydisFormatterSetProperty(ZydisFormatter *formatter, ZydisFormatterProperty property,
                                     ZyanUPointer value)
{
    return ZYDIS(ZydisFormatterSetProperty)(formatter, property, value);
}

ZyanStatus ZydisFormatterFormatInstruction(const ZydisFormatter *formatter,
                                           const ZydisDecodedInstruction *instruction,
                                           const ZydisDecodedOperand *operands,
                                           ZyanU8 operand_count, char *buffer, ZyanUSize length,
                                           ZyanU64 runtime_address, void *user_data)
{
    return ZYDIS(ZydisFormatterFormatInstruction)(formatter, instruction, operands, operand_count,
                                                  buffer, length, runtime_address, user_data);
}
#endif

#ifdef HL_ISAL_FILE
#include <isa-l/igzip_lib.h>

void isal_inflate_init(struct inflate_state *state)
{
    LOADED(HL_ISAL_FILE, isal_inflate_init)(state);
}

int isal_inflate(struct inflate_state *state)
{
    return LOADED(HL_ISAL_FILE, isal_inflate)(state);
}
#endif
