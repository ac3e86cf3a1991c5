"""Random C programs whose objects all lie in one block, at offsets that the generator knows."""
import random
from dataclasses import dataclass, field

SCALARS = {"u8": 1, "u16": 2, "u32": 4, "u64": 8, "f64": 8}
OBJECTS = 16  # of each struct; pointers lead to the middle ones, so that neighbours exist
PRELUDE = """#include <stddef.h>
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;
typedef unsigned long u64; typedef double f64;
#define OUTER(p, type, member) ((type *)((char *)(p) - offsetof(type, member)))
void (*volatile opaque)(void);
static void nothing(void) {}
"""


@dataclass
class Member:
    name: str
    type: str
    size: int
    count: int = 0       # of an array
    inner: object = None   # the struct that it is
    target: object = None  # the struct that it points to, whatever its declared type
    offset: int = 0


@dataclass
class Struct:
    name: str
    members: list = field(default_factory=list)
    size: int = 0
    start: int = 0

    def lay_out(self):
        for member in self.members:
            alignment = min(member.size, 8)
            member.offset = -(-self.size // alignment) * alignment
            self.size = member.offset + member.size * max(member.count, 1)
        self.size = -(-self.size // 8) * 8

    def names_at(self, offset):
        """Every true name of a byte: from this struct, from those within, and its scalar type."""
        for member in self.members:
            if 0 <= offset - member.offset < member.size * max(member.count, 1):
                step = f"{self.name}.{member.name}" + "[]" * bool(member.count)
                if not member.inner:
                    return [step, member.type]
                inner = member.inner.names_at((offset - member.offset) % member.size)
                return [step + inner[0].removeprefix(member.inner.name), *inner]
        return []


class Program:
    def __init__(self, seed, functions):
        self.random = random.Random(seed)
        self.serial = 0
        self.parts = [self.make_part(f"struct part{number}") for number in range(3)]
        self.structs = [Struct(f"struct s{number}") for number in range(7)]
        start = 0
        for struct in self.structs:
            self.fill(struct)
            struct.start, start = start, start + OBJECTS * struct.size
        self.functions, self.code = [], []
        for number in range(functions):
            self.add_function(f"f{number}")

    def names_at(self, offset):
        struct = [struct for struct in self.structs if struct.start <= offset][-1]
        return struct.names_at((offset - struct.start) % struct.size)

    def fresh(self, prefix):
        self.serial += 1
        return f"{prefix}{self.serial}"

    def scalar(self, name=None, count=0):
        name = name or self.random.choice(list(SCALARS))
        return Member(self.fresh("m"), name, SCALARS[name], count)

    def make_part(self, name):
        part = Struct(name, [self.scalar("u64"), self.scalar(), self.scalar()])
        part.lay_out()
        return part

    def fill(self, struct):
        choice, members = self.random.choice, struct.members
        members += [self.scalar("u64"), self.scalar(), self.scalar(), self.scalar(count=4),
                    self.scalar(count=choice([4, 16]))]
        for part, count in (choice(self.parts), 0), (choice(self.parts), 4):
            members.append(Member(self.fresh("m"), part.name, part.size, count, inner=part))
        others = [choice(self.structs) for _ in range(4)]
        for name, target, count in [(f"{struct.name} *", struct, 0),
                                    (f"{others[0].name} *", others[0], 0),
                                    (f"{others[1].name} *", others[1], 4),
                                    ("void *", others[2], 0), ("char *", others[3], 0)]:
            members.append(Member(self.fresh("m"), name, 8, count, target=target))
        self.random.shuffle(members)
        struct.lay_out()

    def index(self):
        return self.random.choice(["n & 3", "sum & 3", "(n >> 2) & 3", "1", "3"])

    def member(self, struct, wanted):
        member = self.random.choice([member for member in struct.members if wanted(member)])
        return member, member.name + (f"[{self.index()}]" if member.count else "")

    def path(self, struct):
        member, text = self.member(struct, lambda member: not member.target)
        return f"{text}.{self.path(member.inner)}" if member.inner else text

    def pointer(self, scope):
        """An expression, and the struct that it points to."""
        text, struct = self.random.choice(scope)
        if self.random.random() < 0.1:
            struct = self.random.choice(self.structs)
            text = f"global_{struct.name.split()[1]}"
        while self.random.random() < 0.4:
            member, step = self.member(struct, lambda member: member.target)
            text, struct = f"(({member.target.name} *){text}->{step})", member.target
        return text, struct

    def touch(self, place):
        return self.random.choice([f"sum += (u64){place};", f"sum ^= (u64){place};",
                                   f"{place} = n;", f"{place} += 1;"])

    def statement(self, scope, depth):
        (p, struct), (q, other) = self.pointer(scope), self.pointer(scope)
        name, path = self.fresh("v"), self.path(struct)
        plain = [member for member in struct.members if not member.count]
        link = next(member.name for member in plain if member.type == f"{struct.name} *")
        word = next(member.name for member in plain if member.type == "u64")
        other_word = next(member.name for member in other.members
                          if member.type == "u64" and not member.count)
        part = next(member for member in plain if member.inner)
        array, _ = self.member(struct, lambda member: member.count and member.type in SCALARS)
        kind = self.random.randrange(19 if depth < 2 else 17)
        if kind < 3:
            return self.touch(f"{p}->{path}")
        if kind < 5:
            scope.append((name, struct))
            return f"{struct.name} *{name} = {p};"
        if kind == 5 and self.functions:
            callee, taken, returned = self.random.choice(self.functions)
            scope.append((f"{callee}(global_{taken.name.split()[1]}, n)"
                          if depth == 2 else name, returned))
            argument = p if struct is taken else f"global_{taken.name.split()[1]}"
            return f"{returned.name} *{name} = {callee}({argument}, n + 1);"
        return {
            6: lambda: f"{{ {struct.name} *{name} = {p}; for (u64 k = n & 3; k; k--) {{ "
                       f"{self.touch(f'{name}->{path}')} {name} = {name}->{link}; }} }}",
            7: lambda: f"for (u64 k = 0; k < (n & 3) + 1; k++) {self.touch(f'{p}[k].{path}')}",
            8: lambda: f"for ({struct.name} *{name} = {p}, *end = {name} + (n & 3); "
                       f"{name} != end; {name}++) {self.touch(f'{name}->{path}')}",
            9: lambda: f"for (u64 k = 0; k <= n % {array.count}; k++) "
                       f"{self.touch(f'{p}->{array.name}[k]')}",
            10: lambda: self.touch(f"{p}[{self.random.choice(['-1', '1', 'n & 3'])}].{path}"),
            11: lambda: f"{{ u64 *{name} = n & 1 ? &{p}->{word} : &{q}->{other_word}; "
                        f"opaque(); {self.touch(f'*{name}')} }}",
            12: lambda: f"{{ void *{name} = n & 2 ? (void *){p} : (void *){q}; opaque(); "
                        f"if (n & 2) {{ {struct.name} *one = {name}; {self.touch(f'one->{path}')} "
                        f"}} else {self.touch(f'(({other.name} *){name})->{self.path(other)}')} }}",
            13: lambda: f"{{ {part.type} *volatile kept = &{p}->{part.name}; {part.type} *{name} "
                        f"= kept; {self.touch(f'{name}->{self.path(part.inner)}')} "
                        f"{self.touch(f'OUTER({name}, {struct.name}, {part.name})->{path}')} }}",
            14: lambda: self.touch(f"(({struct.name} *)((char *){p} + (n & 1) * "
                                   f"sizeof({struct.name})))->{path}"),
            17: lambda: f"if (n & {self.random.choice([1, 2, 4])}) {self.block(scope, depth + 1)} "
                        f"else {self.block(scope, depth + 1)}",
            18: lambda: "switch (n % 6) { " + " ".join(
                f"case {case}: {self.block(scope, 2, 1)} break;" for case in range(6)) + " }",
        }.get(kind, lambda: "opaque();")()

    def block(self, scope, depth, count=3):
        scope = list(scope)
        return "{\n" + "\n".join(self.statement(scope, depth) for _ in range(count)) + "\n}"

    def add_function(self, name):
        taken = self.random.choice(self.structs)
        scope = [("p", taken)]
        is_leaf = len(self.functions) < 6
        callable_ones, self.functions = self.functions, [] if is_leaf else self.functions[:6]
        body = "\n".join(self.statement(scope, 2 * is_leaf) for _ in range(2 if is_leaf else 10))
        result, returned = self.pointer(scope)
        kind = self.random.choice(["static inline", "__attribute__((noinline))"][not is_leaf:])
        self.code.append(f"{kind} {returned.name} *{name}({taken.name} *p, u64 n) {{\n"
                         f"u64 sum = n;\n{body}\ntotal += sum;\nreturn {result};\n}}")
        self.functions = [*callable_ones, (name, taken, returned)]

    def address(self, struct, index):
        return f"({struct.name} *)(objects + {struct.start}) + {index}"

    def source(self):
        lines = [PRELUDE, "u64 total;"]
        for struct in self.parts + self.structs:
            lines.append(struct.name + " { " + " ".join(
                f"{member.type} {member.name}{f'[{member.count}]' * bool(member.count)};"
                for member in struct.members) + " };")
            lines.append(f"_Static_assert(sizeof({struct.name}) == {struct.size}, \"\");")
        lines += [f"{struct.name} *global_{struct.name.split()[1]};" for struct in self.structs]
        lines += [*self.code, "void set_up(char *objects) {", "opaque = nothing;"]
        for struct in self.structs:
            lines.append(f"global_{struct.name.split()[1]} = {self.address(struct, 5)};")
            lines += [f"for (int i = 0; i < {OBJECTS * max(member.count, 1)}; i++) "
                      f"((void **)&({self.address(struct, f'i % {OBJECTS}')})->{member.name})"
                      f"[i / {OBJECTS}] = {self.address(member.target, '2 + i * 5 % 8')};"
                      for member in struct.members if member.target]
        lines += ["}", "void run(char *objects) {", "for (volatile u64 n = 0; n < 8; n++) {"]
        lines += [f"{name}({self.address(taken, '2 + n')}, n);"
                  for name, taken, _ in self.functions[6:]]
        return "\n".join([*lines, "}", "}", ""])
