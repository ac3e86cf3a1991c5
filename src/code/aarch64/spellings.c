#include "code/aarch64/spellings.h"

#include <stddef.h>

#include "base/compiler.h"

struct spelling {
    uint32_t mask, value;
    const char *text;
};

/* The first that matches counts, so an alias comes before its instruction. */
static const struct spelling spellings[] = {
    {0x9f000000, 0x10000000, "adr %xd, %p"},
    {0x9f000000, 0x90000000, "adrp %xd, %p"},
    {0x7fffffe0, 0x110003e0, "mov %Rd, %Rn"},
    {0x7ffffc1f, 0x1100001f, "mov %Rd, %Rn"},
    {0x7f80001f, 0x3100001f, "cmn %Rn, %i"},
    {0x7f80001f, 0x7100001f, "cmp %Rn, %i"},
    {0x3f800000, 0x11000000, "%+ %Rd, %Rn, %i"},
    {0x3f800000, 0x31000000, "%+ %rd, %Rn, %i"},
    {0x7f8003e0, 0x320003e0, "mov %Rd, %k"},
    {0x7f80001f, 0x7200001f, "tst %rn, %k"},
    {0x7f800000, 0x72000000, "ands %rd, %rn, %k"},
    {0x1f800000, 0x12000000, "%& %Rd, %rn, %k"},
    {0x3f800000, 0x12800000, "mov %rd, %K"},
    {0x7f800000, 0x72800000, "movk %rd, %h"},
    {0x1f800000, 0x13000000, "%b"},

    {0x7fe0ffe0, 0x2a0003e0, "mov %rd, %rm"},
    {0x7f2003e0, 0x2a2003e0, "mvn %rd, %rm%s"},
    {0x7f20001f, 0x6a00001f, "tst %rn, %rm%s"},
    {0x1f000000, 0x0a000000, "%& %rd, %rn, %rm%s"},
    {0x7f20001f, 0x2b00001f, "cmn %rn, %rm%s"},
    {0x7f20001f, 0x6b00001f, "cmp %rn, %rm%s"},
    {0x7f2003e0, 0x4b0003e0, "neg %rd, %rm%s"},
    {0x7f2003e0, 0x6b0003e0, "negs %rd, %rm%s"},
    {0x1f200000, 0x0b000000, "%+ %rd, %rn, %rm%s"},
    {0x7fe0001f, 0x2b20001f, "cmn %Rn, %e"},
    {0x7fe0001f, 0x6b20001f, "cmp %Rn, %e"},
    {0x3fe00000, 0x0b200000, "%+ %Rd, %Rn, %e"},
    {0x3fe00000, 0x2b200000, "%+ %rd, %Rn, %e"},
    {0x7fe00410, 0x3a400000, "ccmn %rn, %F, %c"},
    {0x7fe00410, 0x7a400000, "ccmp %rn, %F, %c"},
    {0x7fff0fe0, 0x1a9f07e0, "cset %rd, %C"},
    {0x7fff0fe0, 0x5a9f03e0, "csetm %rd, %C"},
    {0x7fe00c00, 0x1a800000, "csel %rd, %rn, %rm, %c"},
    {0x7fe00c00, 0x1a800400, "csinc %rd, %rn, %rm, %c"},
    {0x7fe00c00, 0x5a800000, "csinv %rd, %rn, %rm, %c"},
    {0x7fe00c00, 0x5a800400, "csneg %rd, %rn, %rm, %c"},
    {0x7fe0fc00, 0x1ac00800, "udiv %rd, %rn, %rm"},
    {0x7fe0fc00, 0x1ac00c00, "sdiv %rd, %rn, %rm"},
    {0x7fe0fc00, 0x1ac02000, "lsl %rd, %rn, %rm"},
    {0x7fe0fc00, 0x1ac02400, "lsr %rd, %rn, %rm"},
    {0x7fe0fc00, 0x1ac02800, "asr %rd, %rn, %rm"},
    {0x7fe0fc00, 0x1ac02c00, "ror %rd, %rn, %rm"},
    {0x7ffffc00, 0x5ac00000, "rbit %rd, %rn"},
    {0x7ffffc00, 0x5ac01000, "clz %rd, %rn"},
    {0xfffffc00, 0x5ac00800, "rev %rd, %rn"},
    {0xfffffc00, 0xdac00c00, "rev %rd, %rn"},
    {0x7fe0fc00, 0x1b007c00, "mul %rd, %rn, %rm"},
    {0x7fe0fc00, 0x1b00fc00, "mneg %rd, %rn, %rm"},
    {0x7fe08000, 0x1b000000, "madd %rd, %rn, %rm, %ra"},
    {0x7fe08000, 0x1b008000, "msub %rd, %rn, %rm, %ra"},
    {0xffe0fc00, 0x9b207c00, "smull %xd, %wn, %wm"},
    {0xffe0fc00, 0x9ba07c00, "umull %xd, %wn, %wm"},
    {0xffe08000, 0x9b200000, "smaddl %xd, %wn, %wm, %xa"},
    {0xffe08000, 0x9ba00000, "umaddl %xd, %wn, %wm, %xa"},
    {0xffe0fc00, 0x9b407c00, "smulh %xd, %xn, %xm"},
    {0xffe0fc00, 0x9bc07c00, "umulh %xd, %xn, %xm"},

    {0xfc000000, 0x14000000, "b %t"},
    {0xfc000000, 0x94000000, "bl %t"},
    {0xff000010, 0x54000000, "b.%j %t"},
    {0x7f000000, 0x34000000, "cbz %rd, %t"},
    {0x7f000000, 0x35000000, "cbnz %rd, %t"},
    {0x7f000000, 0x36000000, "tbz %rd, %T, %t"},
    {0x7f000000, 0x37000000, "tbnz %rd, %T, %t"},
    {0xfffffc1f, 0xd61f0000, "br %xn"},
    {0xfffffc1f, 0xd63f0000, "blr %xn"},
    {0xffffffff, 0xd65f03c0, "ret"},
    {0xffffffff, 0xd65f0bff, "retaa"},
    {0xffffffff, 0xd4000001, "svc #0x0"},
    {0xffffffff, 0xd503201f, "nop"},
    {0xffffffff, 0xd503203f, "yield"},
    {0xffffffff, 0xd503233f, "paciasp"},
    {0xffffffff, 0xd50323bf, "autiasp"},
    {0xffffffff, 0xd503245f, "bti c"},
    {0xffffffff, 0xd503249f, "bti j"},
    {0xffffffff, 0xd5033bbf, "dmb ish"},
    {0xffffffff, 0xd50339bf, "dmb ishld"},
    {0xffffffff, 0xd5033abf, "dmb ishst"},
    {0xffffffff, 0xd5033fdf, "isb"},
    {0xffffffe0, 0xd50b7420, "dc zva, %xd"},
    {0xffffffe0, 0xd53bd040, "mrs %xd, tpidr_el0"},

    {0xfec00000, 0xf8800000, NULL}, /* prefetches */
    {0xff000000, 0xd8000000, NULL},
    {0x3b200c00, 0x38000000, "%lur%z %Ld, %["},
    {0x3b200400, 0x38000400, "%lr%z %Ld, %["},
    {0x3b200c00, 0x38200800, "%lr%z %Ld, %["},
    {0x3b000000, 0x39000000, "%lr%z %Ld, %["},
    {0xff000000, 0x98000000, "ldrsw %xd, %p"},
    {0x3b000000, 0x18000000, "ldr %Ld, %p"},
    {0xfe400000, 0x68400000, "ldpsw %xd, %xa, %["},
    {0x7b800000, 0x28000000, "%lnp %Ld, %La, %["},
    {0x7e000000, 0x28000000, "%lp %Ld, %La, %["},
    {0x3f800000, 0x2c000000, "%lnp %Ld, %La, %["},
    {0x3e000000, 0x2c000000, "%lp %Ld, %La, %["},
    {0x3ffffc00, 0x085f7c00, "ldxr%z %ud, %["},
    {0x3ffffc00, 0x085ffc00, "ldaxr%z %ud, %["},
    {0x3fe0fc00, 0x08007c00, "stxr%z %wm, %ud, %["},
    {0x3fe0fc00, 0x0800fc00, "stlxr%z %wm, %ud, %["},
    {0x3ffffc00, 0x08dffc00, "ldar%z %ud, %["},
    {0x3ffffc00, 0x089ffc00, "stlr%z %ud, %["},
    {0x3ffffc00, 0x38bfc000, "ldapr%z %ud, %["},
    {0x3fa07c00, 0x08a07c00, "cas%O%z %um, %ud, %["},
    {0x3f20fc00, 0x38208000, "swp%o%z %um, %ud, %["},
    {0x3fa08c1f, 0x3820001f, "st%A%o%z %um, %["},
    {0x3f208c00, 0x38200000, "ld%A%o%z %um, %ud, %["},

    {0xffa0fc00, 0x1e200800, "fmul %fd, %fn, %fm"},
    {0xffa0fc00, 0x1e201800, "fdiv %fd, %fn, %fm"},
    {0xffa0fc00, 0x1e202800, "fadd %fd, %fn, %fm"},
    {0xffa0fc00, 0x1e203800, "fsub %fd, %fn, %fm"},
    {0xffa08000, 0x1f000000, "fmadd %fd, %fn, %fm, %fa"},
    {0xffa08000, 0x1f008000, "fmsub %fd, %fn, %fm, %fa"},
    {0xffbffc00, 0x1e204000, "fmov %fd, %fn"},
    {0xffa0fc1f, 0x1e202000, "fcmp %fn, %fm"},
    {0xffa0fc1f, 0x1e202010, "fcmpe %fn, %fm"},
    {0x7fbffc00, 0x1e220000, "scvtf %fd, %rn"},
    {0x7fbffc00, 0x1e380000, "fcvtzs %rd, %fn"},
    {0x7fbffc00, 0x1e260000, "fmov %rd, %fn"},
    {0x7fbffc00, 0x1e270000, "fmov %fd, %rn"},
};

const char *hl_a64_template(uint32_t word)
{
    for (size_t i = 0; i < HL_COUNT(spellings); i++) {
        if ((word & spellings[i].mask) == spellings[i].value)
            return spellings[i].text;
    }
    return NULL;
}
