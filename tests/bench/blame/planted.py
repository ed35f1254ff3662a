"""Invents a run of real k1om code: random branch probabilities, and misses on a few sites."""
import collections
import dataclasses
import math

import k1om_code
from model import OUTSIDE, BenchError, Truth, shares

GATHER_SITES = 5
LOADS_BESIDE_GATHERS = 3
LOADS_ELSEWHERE = 2
WIDEST_RATIO = 30  # between the misses of two sites
PASS_SHIFT = 48  # an unrolled node's key has the lines done so far above its address


def local_successors(node):
    """Steps over calls."""
    return {"ret": [], "jump": [node.target],
            "branch": [node.target, node.following]}.get(node.flow, [node.following])


def reachable(nodes, starts):
    seen, pending = set(), list(starts)
    while pending:
        address = pending.pop()
        if address in nodes and address not in seen:
            seen.add(address)
            pending += local_successors(nodes[address])
    return seen


def link(nodes, generator):
    """An indirect jump or call leaves the image. A function's call sites are equally likely."""
    callers = collections.defaultdict(list)
    for node in nodes.values():
        edges = {node.following if node.flow == "plain" else node.target: 1.0}
        if node.flow == "branch":
            loops_back = node.target is not None and node.target <= node.address
            taken = generator.uniform(0.5, 0.99) if loops_back else generator.uniform(0.05, 0.95)
            edges = collections.Counter({node.target: taken})
            edges[node.following] += 1 - taken
        elif node.flow == "call" and node.target in nodes:
            callers[node.target].append(node.following)
        node.successors = within(nodes, edges)
    returns = collections.defaultdict(collections.Counter)
    for entry, places in callers.items():
        for address in reachable(nodes, [entry]):
            if nodes[address].flow == "ret":
                returns[address].update(places)
    for address, places in returns.items():
        nodes[address].successors = within(nodes, shares(places))


def within(nodes, edges):
    kept = collections.Counter()
    for address, share in edges.items():
        kept[address if address in nodes else OUTSIDE] += share
    return kept


def chances_of_more_lines(mnemonic, generator):
    """Item n is the chance that an execution touches more than n cache lines."""
    others = 7 if mnemonic.endswith(("pd", "q")) else 15
    apart = generator.uniform(0.05, 0.95)
    exactly = [math.comb(others, n) * apart ** n * (1 - apart) ** (others - n)
               for n in range(others + 1)]
    return [sum(exactly[n:]) for n in range(others + 1)]


def unroll(nodes, loop, generator):
    """Repeats a loop once a cache line. Returns {key: weight} of the nodes that fetch a line."""
    more = collections.defaultdict(float, enumerate(
        chances_of_more_lines(nodes[loop[0].site].text, generator)))
    fetches = {}
    done = checked = 0
    while more[checked]:
        for node in loop:
            key = node.address + (done << PASS_SHIFT)
            if k1om_code.TRANSFER.match(node.text):
                fetches[key] = more[done]
                done += 1
            onward, leave, again = node.following, None, 1.0
            if node.flow == "branch":
                again = more[done] / more[checked] if more[checked] else 0.0
                checked = done
                leave = node.target
                if node is loop[-1]:
                    onward, leave = node.target, node.following
            nodes[key] = dataclasses.replace(node, successors=shares(
                {onward + (done << PASS_SHIFT): again, **within(nodes, {leave: 1 - again})}))
    return shares(fetches)


def loads_in_loops(nodes, addresses, generator):
    """Yields, in random order, those of the addresses that are ordinary loads on a cycle."""
    loads = [address for address in sorted(addresses)
             if nodes[address].is_load and nodes[address].site is None]
    generator.shuffle(loads)
    for address in loads:
        if address in reachable(nodes, local_successors(nodes[address])):
            yield address


def choose_sites(nodes, loops, generator):
    gathers = [site for site in loops if nodes[site].is_load]
    chosen = generator.sample(gathers, min(GATHER_SITES, len(gathers)))
    # Only what code reaches, since jump tables among the code decode as junk.
    entries = [node.target for node in nodes.values() if node.flow == "call"]
    for starts, count in ((chosen[:], LOADS_BESIDE_GATHERS), (entries + gathers, LOADS_ELSEWHERE)):
        loads = loads_in_loops(nodes, reachable(nodes, starts) - set(chosen), generator)
        chosen += [address for _, address in zip(range(count), loads)]
    return chosen


def plant(image, listing, generator):
    nodes, loops = k1om_code.parse(listing)
    link(nodes, generator)
    sites = choose_sites(nodes, loops, generator)
    if not sites:
        raise BenchError(f"{image} has no gather loop and no load in a loop")
    fetches = {site: unroll(nodes, loop, generator) for site, loop in loops.items()}
    misses = {}
    for site in sites:
        weight = WIDEST_RATIO ** generator.random()
        misses |= {key: weight * share for key, share in fetches.get(site, {site: 1}).items()}
    return Truth(image, "site", nodes, misses)
