"""Lists a k1om image's instructions, and finds its gather and scatter loops."""
import pathlib
import re

from model import BenchError, Node, note_last_loads, output_of
from objdump import flow_of

LISTER_SOURCE = pathlib.Path(__file__).with_name("list_k1om.c")
TRANSFER = re.compile(r"vp?(gather|scatter)d")
LOOP_PART = re.compile(r"vp?(gather|scatter)|jkzd|nop")


def build_lister(path):
    output_of(["gcc", "-O2", LISTER_SOURCE, "-lZydis", "-o", path])


def listing_of(image, lister):
    headers = output_of(["readelf", "-hSW", image])
    section = re.search(r" \.text +PROGBITS +(\w+) (\w+) (\w+)", headers)
    if not (section and re.search(r"Type: +(EXEC|DYN)", headers) and "K1OM" in headers):
        raise BenchError(f"{image} is not a linked k1om file with a .text section")
    address, offset, size = (int(field, 16) for field in section.groups())
    return output_of([lister, hex(address)], input=image.read_bytes()[offset:offset + size])


def parse_line(line):
    address, length, mnemonic, target, is_load, reads, writes = line.split("\t")
    address, writes = int(address, 16), writes.split()
    # The first register written is the result; the rest are flags and masks.
    loaded = set(writes[:1]) - {"rsp"} if is_load == "1" else ()
    return Node(address, mnemonic, flow_of(mnemonic), address + int(length),
                int(target, 16) or None, is_load == "1", frozenset(reads.split()),
                frozenset(writes), frozenset(loaded))


def transfer_loops(nodes):
    """Yields the nodes of each gather or scatter loop, from its head to its jknzd."""
    for last in nodes.values():
        if last.text != "jknzd":
            continue
        body, node = [], nodes.get(last.target)
        while node and LOOP_PART.match(node.text):
            body.append(node)
            node = nodes.get(node.following)
        if node is last and any(TRANSFER.match(part.text) for part in body):
            yield body + [last]


def parse(listing):
    """Returns the nodes by address, with no successors yet, and the loops by site."""
    nodes = {node.address: node for node in map(parse_line, listing.splitlines())}
    loops = {}
    for loop in transfer_loops(nodes):
        site = next(node.address for node in loop if TRANSFER.match(node.text))
        loops[site] = loop
        for node in loop:
            node.site = site
    note_last_loads(nodes.values())
    return nodes, loops
