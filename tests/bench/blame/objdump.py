"""Reads an x86-64 image's instructions from objdump's text, in Intel syntax."""
import re

from model import Node, note_last_loads, output_of

LINE = re.compile(r" *([0-9a-f]+):\t([0-9a-f ]+)\t([^#<]*)")
PREFIXES = re.compile(r"((rep\w*|lock|notrack|bnd|data16|addr32|[c-gs]s|rex[.\w]*) +)*")
WORD = re.compile(r"\b[a-z]\w*")

NO_READ = re.compile(r"nop|lea$|prefetch|clflush")
# These overwrite their first operand, as do nearly all that start with v.
OVERWRITES = re.compile(r"v(?!fn?m|p?gather)|mov(?![hl]+p[sd])|lea$|pop|set|cvt|pmov|pshuf(?!b)"
                        r"|pextr|extractps|sqrt|rcp|rsqrt|round|[lt]zcnt|bs[fr]|pabs|lddqu|stos"
                        r"|andn$|bzhi|bextr|bls|pdep|pext|s[ah][lr]x|rorx|stmxcsr|fn?st|fist")
COMPARES = re.compile(r"cmp$|test$|bt$|v?u?comis|v?ptest|vtestp")
KEEPS_OPERANDS = re.compile(r"push|call|j|i?div$|mul$|prefetch")
READS_FLAGS = re.compile(r"j(?!mp)|set|cmov|adc|sbb|rc[lr]$")
WRITES_FLAGS = re.compile(r"(add|sub|adc|sbb|andn?|x?or|neg|inc|dec|i?mul|s[ah][lr]|bs[fr]"
                          r"|[lt]zcnt|popcnt)$")
ZEROING = re.compile(r"v?p?xor|sub$")
WIDE_ARITHMETIC = re.compile(r"i?(mul|div)$")
# mnemonic: (read, written) without being named
IMPLIED = {"cdqe": ("rax", "rax"), "cwde": ("rax", "rax"), "cdq": ("rax", "rdx"),
           "cqo": ("rax", "rdx"), "leave": ("rbp", "rbp")}


def whole_registers():
    names = {}
    for letter in "abcd":
        names |= dict.fromkeys(f"r{letter}x e{letter}x {letter}x {letter}l {letter}h".split(),
                               f"r{letter}x")
    for pair in "si", "di", "bp", "sp":
        names |= dict.fromkeys(f"r{pair} e{pair} {pair} {pair}l".split(), f"r{pair}")
    for number in range(8, 16):
        names |= {f"r{number}{size}": f"r{number}" for size in ("", "d", "w", "b")}
    for number in range(32):
        names |= {f"{size}mm{number}": f"ymm{number}" for size in "xyz"}
    return names


WHOLE_REGISTER = whole_registers()


def registers_in(operands):
    return {WHOLE_REGISTER[word] for word in WORD.findall(",".join(operands))
            if word in WHOLE_REGISTER}


def is_memory(operand):
    return "[" in operand or ":" in operand


def overwrites_first(mnemonic, operands):
    if COMPARES.match(mnemonic):
        return False
    return bool(OVERWRITES.match(mnemonic)) or (mnemonic == "imul" and len(operands) == 3)


def data_flow(mnemonic, operands):
    """Returns the registers read, those written, and those that hold the result."""
    if mnemonic == "nop":
        return set(), set(), set()
    if mnemonic in IMPLIED:
        read, written = IMPLIED[mnemonic]
        return {read}, {written}, {written}
    reads = registers_in(operands)
    result = set()
    if WIDE_ARITHMETIC.match(mnemonic) and len(operands) == 1:
        reads |= {"rax", "rdx"} if "div" in mnemonic else {"rax"}
        result = {"rax", "rdx"}
    elif COMPARES.match(mnemonic):
        result = {"flags"}
    elif operands and not is_memory(operands[0]) and not KEEPS_OPERANDS.match(mnemonic):
        result = registers_in(operands[:1])
        if ZEROING.match(mnemonic) and operands[-1] == operands[-2]:
            reads = set()
        elif overwrites_first(mnemonic, operands):
            reads = registers_in(operands[1:])
    if READS_FLAGS.match(mnemonic):
        reads.add("flags")
    return reads, result | ({"flags"} if WRITES_FLAGS.match(mnemonic) else set()), result


def reads_memory(mnemonic, operands):
    if mnemonic in ("pop", "ret", "leave"):
        return True
    sources = operands[1:] if overwrites_first(mnemonic, operands) else operands
    return not NO_READ.match(mnemonic) and any(map(is_memory, sources))


def flow_of(mnemonic):
    named = {"call": "call", "ret": "ret", "jmp": "jump"}
    return named.get(mnemonic, "branch" if mnemonic.startswith("j") else "plain")


def describe(address, length, text):
    text = " ".join(text.split())
    mnemonic, _, rest = text[PREFIXES.match(text).end():].partition(" ")
    operands = rest.split(",") if rest else []
    flow = flow_of(mnemonic)
    is_direct = flow != "plain" and re.fullmatch(r"[0-9a-f]+", rest)
    is_load = reads_memory(mnemonic, operands)
    reads, writes, result = map(frozenset, data_flow(mnemonic, operands))
    return Node(address, text, flow, address + length, int(rest, 16) if is_direct else None,
                is_load, reads, writes, result if is_load else frozenset())


def instructions(image):
    """Returns every instruction by its address, with no successors yet."""
    listing = output_of(["objdump", "-d", "-z", "-M", "intel", "--insn-width=15", image])
    nodes = {}
    for match in filter(None, map(LINE.match, listing.splitlines())):
        address = int(match[1], 16)
        nodes[address] = describe(address, len(match[2].split()), match[3])
    note_last_loads(nodes.values())
    return nodes
