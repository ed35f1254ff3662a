"""Moves a miss forward along the control flow, to where its sample lands."""
import collections

from model import OUTSIDE, shares

READER = "reader"
READER_REACH = 64  # instructions
NEGLIGIBLE = 1e-6  # a path less likely than this is not followed


def uniform(least, most):
    return shares(dict.fromkeys(range(least, most + 1), 1))


# name: {instructions or READER: probability}
SKIDS = {
    "1": uniform(1, 1),
    "2": uniform(2, 2),
    "3": uniform(3, 3),
    "1-3": uniform(1, 3),
    "0-2": uniform(0, 2),
    "2-6": uniform(2, 6),
    "geometric": shares({steps: 0.6 ** steps for steps in range(1, 13)}),
    "reader": {READER: 1.0},
    "reader-mix": {READER: 0.5, 1: 0.25, 2: 0.25},
}


def step(nodes, paths):
    """Advances {(node key, return addresses): probability} by one instruction."""
    advanced = collections.Counter()
    for (key, stack), chance in paths.items():
        if key == OUTSIDE:
            advanced[OUTSIDE, ()] += chance
            continue
        node = nodes[key]
        successors = node.successors
        if node.flow == "call":
            stack += (node.following if node.following in nodes else OUTSIDE,)
        elif node.flow == "ret" and stack:
            successors, stack = {stack[-1]: 1.0}, stack[:-1]
        for successor, share in successors.items():
            if chance * share >= NEGLIGIBLE:
                advanced[successor, stack] += chance * share
    return advanced


def ends_of(paths):
    ends = collections.Counter()
    for (key, _), chance in paths.items():
        ends[key] += chance
    return ends


def first_readers(nodes, cause):
    """Where nothing reads the loaded register, the sample lands on the next instruction."""
    load = nodes[cause]
    landed = collections.Counter()
    paths = {(cause, ()): 1.0} if load.loaded else {}
    for _ in range(READER_REACH):
        waiting = {}
        for (key, stack), chance in step(nodes, paths).items():
            node = nodes.get(key)
            if node and load.site is not None and node.site == load.site:
                waiting[key, stack] = chance
            elif key == OUTSIDE or node.reads & load.loaded:
                landed[key] += chance
            elif not node.writes >= load.loaded:
                waiting[key, stack] = chance
        paths = waiting
        if not paths:
            break
    unread = 1 - landed.total()
    if unread > NEGLIGIBLE:
        landed.update({key: unread * share for key, share in load.successors.items()})
    return landed


def landings(nodes, cause, skid):
    """Returns {node key: probability} for the sample of a miss at the node `cause`."""
    parts = {READER: first_readers(nodes, cause)} if READER in skid else {}
    paths = {(cause, ()): 1.0}
    for steps in range(max(skid.keys() - {READER}, default=-1) + 1):
        paths = step(nodes, paths) if steps else paths
        parts[steps] = ends_of(paths)
    landed = collections.Counter()
    for part, weight in skid.items():
        landed.update({key: weight * chance for key, chance in parts[part].items()})
    return landed
