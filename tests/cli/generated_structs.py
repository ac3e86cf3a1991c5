"""Seeded structs of every kind of member, each with a function that reads three fields."""
import random

PRELUDE = """#include <stddef.h>
#include <stdio.h>
#include <string.h>
struct pair { short low; char high; };
union either { double real; char bytes[3]; };
enum colour { RED, GREEN };
typedef int (*comparer)(const void *, const void *);
typedef long wide __attribute__((aligned(32)));
"""
CXX_PRELUDE = """namespace tools { template <class T, int N> struct box { T items[N]; }; }
struct empty {};
struct plain { long first; int second; };
struct dynamic { virtual void act() {} char tag; };
"""
MEMBERS = [
    "char @", "short @", "int @", "double @", "long double @", "struct pair @", "union either @",
    "enum colour @", "comparer @", "wide @", "const char *volatile @", "struct pair @[2][3]",
    "void (*@[2])(int, ...)", "int (*(*@)(void))[4]", "volatile unsigned short @[5]",
    "struct { int x; char y; } @", "union { int @; char @_text[6]; }", "_Complex float @",
    "enum { @_on = 1, @_off = -2 } @", "int @ __attribute__((aligned(16)))",
]
BIT_FIELDS = ["unsigned @ : 3", "unsigned @ : 21", "unsigned char @ : 7", "unsigned long @ : 40"]
C_MEMBERS = ["struct @_inner { long x; char y; } @", "_Atomic int @", "char *restrict @"]
CXX_MEMBERS = ["tools::box<short, 3> @", "int plain::*@", "int (plain::*@)(long) const", "bool @"]
BASES = ["", " : plain", " : dynamic", " : empty", " : empty, dynamic, plain"]
# Prints the first byte of a member, which may be a bit field.
PROBE = r"""
static unsigned char bytes[4096] __attribute__((aligned(64)));
#define BITS(T, m) memset(bytes, 0, sizeof bytes); ((T *)bytes)->m = 1; \
    { size_t at = 0; while (!bytes[at]) at++; printf(#T "," #m ",%zu\n", at); }
#define WHOLE(T, m) printf(#T "," #m ",%zu\n", offsetof(T, m));
"""


class Struct:
    def __init__(self, generator, number, cxx):
        self.name, self.function = f"struct t{number}", f"visit{number}"
        kinds = MEMBERS + 2 * BIT_FIELDS + (CXX_MEMBERS if cxx else C_MEMBERS)
        is_packed = not cxx and generator.random() < 0.15
        if is_packed:
            kinds = [kind for kind in kinds if "aligned" not in kind and "Atomic" not in kind]
        shapes = ["char @"]
        self.hot = []
        for _ in range(3):
            self.hot.append(f"t{number}_m{len(shapes)}")
            shapes += ["long @", f"char @[{generator.randint(64, 130)}]"]
            shapes += generator.choices(kinds, k=generator.randint(0, 4))
        if not cxx and generator.random() < 0.2:
            shapes.append("int @[]")
        self.members = {f"t{number}_m{index}": shape for index, shape in enumerate(shapes)}
        body = "".join(f"    {shape.replace('@', name)};\n" for name, shape in self.members.items())
        attribute = "__attribute__((packed)) " if is_packed else ""
        bases = generator.choice(BASES) if cxx else ""
        self.text = f"struct {attribute}t{number}{bases} {{\n{body}}};\n"

    def visitor(self, cxx):
        """Its first instruction reads the first hot field."""
        reads = "".join(f"sum += object->{name}; " for name in self.hot)
        return (('extern "C" ' if cxx else "") + f"__attribute__((noinline)) long {self.function}"
                f"(volatile {self.name} *object) {{ long sum = 0; {reads}return sum; }}\n")

    def probe(self):
        places = (f"{'BITS' if shape in BIT_FIELDS else 'WHOLE'}({self.name}, {name})\n"
                  for name, shape in self.members.items())
        return f'printf("{self.name},size,%zu\\n", sizeof({self.name}));\n' + "".join(places)


def generate(seed, count, cxx):
    generator = random.Random(seed)
    return [Struct(generator, number, cxx) for number in range(count)]


def program(structs, declarations, cxx):
    """It prints a line of type, member and offset for each member, and each type's size."""
    return "".join([PRELUDE, CXX_PRELUDE if cxx else "", PROBE, *declarations,
                    *(struct.visitor(cxx) for struct in structs), "int main(void) {\n",
                    *(struct.probe() for struct in structs), "}\n"])
