"""What an aarch64 instruction does, read from objdump's text by the rules of Arm's manual."""
import re
from collections import namedtuple

LOAD, STORE, PREFETCH = 2, 4, 8
SP, IP, NONE = 31, 32, 34
NEXT, BRANCH, JUMP, CALL, RETURN, TRAP, INDIRECT_JUMP = range(7)
BYTES = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}

Access = namedtuple("Access", "op size locked base index scale extension displacement eighths "
                              "incalculable step", defaults=(NONE, NONE, 0, 0, 0, 0, 0, 0))

GENERAL = re.compile(r"\b(?:[xw](\d+)|w?sp)\b")
MEMORY = re.compile(r"(?:^|, )\[([^\]]*)\](!?)(?:, (\S+))?$")
UPDATE = re.compile(r"(?:(?:ld|st)(?:add|clr|eor|set|[su]max|[su]min)|swp|casp?)a?l?([bh]?)$")
BLOCK_OPERATION = re.compile(r"cpyf?[pme]|setg?[pme]")
WITHOUT_RESULT = re.compile(r"cmp|cmn|tst|ccm[pn]|[ct]bn?z|bl?r|ret|st|prf|msr|sys$|dc|ic|at$|tlbi|"
                            r"while|cterm|setf|rmif|wf|c[fp]p|dvp")


def registers(text):
    return [int(number) if number else SP for number in GENERAL.findall(text)]


def flow(name, operands):
    """With the target, if it is direct."""
    kind = (JUMP if name in ("b", "b.al", "b.nv", "bc.al", "bc.nv") else
            BRANCH if re.match(r"bc?\.|[ct]bn?z", name) else
            CALL if re.match(r"bl($|r)", name) else
            INDIRECT_JUMP if re.match(r"br($|a)", name) else
            RETURN if name.startswith("ret") else
            TRAP if re.match(r"(brk|udf|hlt|hvc|smc|dcps.|tcancel)$", name) else NEXT)
    is_direct = kind in (JUMP, BRANCH) or name == "bl"
    return kind, int(operands.split()[-1], 16) if is_direct else 0


def written(name, operands):
    parts = operands.split(", ")
    if BLOCK_OPERATION.match(name):
        return set(registers(" ".join(part for part in parts if part.endswith("!"))))
    results = (parts[:2] if re.match(r"ld(n|a?x)?p(sw)?$|casp", name) else
               parts[1:2] if UPDATE.match(name) and name[:2] in ("ld", "sw") else
               parts[:1] if re.match(r"stl?x[rp]", name) else
               [] if WITHOUT_RESULT.match(name) or re.match(r"[^xws]|s\d", parts[0]) else parts[:1])
    found = set(registers(" ".join(results)))
    memory = MEMORY.search(operands)
    if memory and (memory[2] or memory[3]):
        found.add(registers(memory[1])[0])
    if flow(name, operands)[0] == CALL or re.match(r"(pac|aut)i[ab](sp|z)$|xpaclri", name):
        found.add(30)
    return found | ({0} if name == "svc" else {17} if name.endswith("1716") else set())


def listed_registers(operands):
    first, last = re.match(r"\{v(\d+).*?(?:-v(\d+))?[^-]*\}", operands).groups()
    return (int(last) - int(first)) % 32 + 1 if last else operands.count("v")


def size_of(name, operands):
    """0 where a predicate or the vector's length decides."""
    if name.startswith("prf"):
        return 0
    if operands.startswith("{v"):
        lanes, element = re.search(r"\.(\d*)([bhsd])", operands).groups()
        count = 1 if name.endswith("r") else int(lanes or 1)
        return listed_registers(operands) * count * BYTES[element]
    if re.match(r"\{?[zp]\d", operands):
        once = re.match(r"ld1r(q|o|s?)([bhwd])$", name)
        return {"q": 16, "o": 32}.get(once[1], BYTES[once[2]]) if once else 0
    if name in ("stzg", "stz2g", "stzgm"):
        return {"stzg": 16, "stz2g": 32, "stzgm": 0}[name]
    data = operands.split(", ")[1 if re.match(r"stl?x[rp]", name) else 0]
    update = UPDATE.match(name)
    suffix = update[1] if update else "" if name == "ldrab" else name[-1]
    size = BYTES[suffix if suffix and suffix in "bhw" else data[0]]
    return 2 * size if re.match(r"(ld|st)(n|[al]?x|g)?p(sw)?$|casp", name) else size


def access(name, operands):
    if name == "dc" and re.match(r"g?zva, x\d", operands):
        return Access(STORE, 0, 0, registers(operands)[0])
    if BLOCK_OPERATION.match(name):
        return Access(STORE if name[0] == "s" else LOAD | STORE, 0, 0, incalculable=1)
    if not re.match(r"ld|st|prf|swp|cas", name) or re.match(r"(ld|st2?)gm?$", name):
        return None
    is_update = UPDATE.match(name) is not None
    found = Access(
        LOAD | STORE if is_update else {"l": LOAD, "s": STORE, "p": PREFETCH}[name[0]],
        size_of(name, operands), int(is_update or bool(re.match(r"(lda?|stl?)x[rp]", name))))
    memory = MEMORY.search(operands)
    if not memory:
        return found._replace(base=IP, displacement=int(operands.split()[-1], 16))
    base, *rest = memory[1].split(", ")
    found = found._replace(base=(registers(base) or [NONE])[0])
    if re.search(r"z\d", memory[1]) or name in ("ldraa", "ldrab"):
        return found._replace(incalculable=1)
    if rest[1:] == ["mul vl"]:
        held = re.search(r"\.([bhsd])", operands)
        part = BYTES[name[-1]] / BYTES[held[1]] if held else 1 / 8 if name in (
            "ldr", "str") and operands[0] == "p" else 1
        eighths = int(int(rest[0][1:]) * 8 * part)
        return found._replace(eighths=eighths, incalculable=int(eighths != 0))
    if rest and rest[0].startswith("#"):
        found = found._replace(displacement=int(rest[0][1:]))
    elif rest and registers(rest[0]):
        extension, _, shift = (rest[1] if rest[1:] else "").partition(" #")
        found = found._replace(index=registers(rest[0])[0], scale=1 << int(shift or 0),
                               extension={"uxtw": 1, "sxtw": 2}.get(extension, 0))
    if memory[3] and memory[3].startswith("#"):
        return found._replace(step=int(memory[3][1:]))
    return found._replace(step=found.displacement if memory[2] else 0)
