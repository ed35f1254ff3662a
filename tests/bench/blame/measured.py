"""Joins a Callgrind profile and a listing into a flow graph with measured probabilities."""
import collections

from model import OUTSIDE, BenchError, shares

# Of the executed instructions, the share for which what flows in may differ from the count.
MOST_IMBALANCE = 0.001
# The share of the simulator's misses that the instructions' may differ by.
MOST_MISLAID = 0.001
MOST_TAIL_CALLS = 4


class Flow:
    """The executed part of one image. PLT stubs, which Callgrind gives no image, are outside."""

    def __init__(self, profile, image, listing):
        self.image = image
        self.counts_by_function = {function: counts for function, counts
                                   in profile.executed.items() if function.image == image}
        self.executed = collections.Counter()
        for counts in self.counts_by_function.values():
            self.executed.update(+counts)
        unlisted = self.executed.keys() - listing.keys()
        if unlisted:
            raise BenchError(f"{image}: objdump has no instruction at {min(unlisted):#x}")
        self.nodes = {address: listing[address] for address in sorted(self.executed)}
        self.calls_to = collections.defaultdict(list)
        self.edges = collections.defaultdict(collections.Counter)
        self.entered = collections.Counter()
        self.add_transfers(profile)
        self.misses = collections.Counter(profile.misses[image])
        self.repair_masked_moves(profile.code_misses[image])
        self.add_fall_throughs()
        self.add_returns()
        for address, node in self.nodes.items():
            node.successors = shares(self.edges[address]) or {OUTSIDE: 1.0}

    def inside(self, address):
        return address if address in self.nodes else OUTSIDE

    def add_transfers(self, profile):
        transfers = collections.Counter(profile.jumps[self.image])
        for call in profile.calls:
            self.calls_to[call.callee].append(call)
            target = call.target if call.callee.image == self.image else OUTSIDE
            if call.caller.image == self.image:
                transfers[call.address, target] += call.count
            else:
                self.entered[target] += call.count
        for (source, target), count in transfers.items():
            # A string instruction's repeats are one step.
            if self.nodes[source].flow in ("call", "jump", "branch"):
                self.edges[source][self.inside(target)] += count

    def repair_masked_moves(self, code_misses):
        """Callgrind 3.19 books a masked move's lanes as code reads of the next instruction."""
        for address, node in self.nodes.items():
            if node.text.startswith(("vmaskmovp", "vpmaskmov")):
                if node.is_load and not self.misses[address]:
                    self.misses[address] = code_misses[node.following]
                jumped_to = sum(edges[node.following] for edges in self.edges.values())
                self.executed[node.following] = self.executed[address] + jumped_to

    def add_fall_throughs(self):
        for address, node in self.nodes.items():
            if node.flow in ("plain", "branch"):
                untaken = self.executed[address] - self.edges[address].total()
                self.edges[address][self.inside(node.following)] += max(untaken, 0)

    def return_shares(self, function, tail_calls=0):
        """Where a function returns to. One that was jumped to returns for its caller."""
        places = collections.Counter()
        for call in self.calls_to[function]:
            if call.caller.image != self.image or tail_calls == MOST_TAIL_CALLS:
                places[OUTSIDE] += call.count
            elif self.nodes[call.address].flow == "call":
                places[self.inside(self.nodes[call.address].following)] += call.count
            else:
                for place, share in self.return_shares(call.caller, tail_calls + 1).items():
                    places[place] += share * call.count
        return shares(places)

    def add_returns(self):
        for function, counts in self.counts_by_function.items():
            returns = [address for address in +counts if self.nodes[address].flow == "ret"]
            for place, share in self.return_shares(function).items():
                for address in returns:
                    self.edges[address][place] += share * counts[address]

    def check_misses(self, profile):
        """Fails unless the instructions' misses add up to the simulator's own count."""
        found = self.misses.total() + sum(misses.total() for image, misses
                                          in profile.misses.items() if image != self.image)
        if abs(found - profile.all_misses) > MOST_MISLAID * profile.all_misses:
            raise BenchError(f"{self.image}: Callgrind counted {profile.all_misses} misses, "
                             f"but its instructions have {found}")

    def check_edges(self):
        """Fails unless the edges explain how often each instruction ran."""
        inflow = collections.Counter(self.entered)
        uncheckable = set()
        for address, node in self.nodes.items():
            inflow.update(self.edges[address])
            if node.flow == "call":
                uncheckable.add(node.following)
            elif node.flow == "plain" and node.text.startswith("rep"):
                uncheckable |= {address, node.following}
        imbalance = sum(abs(inflow[address] - count) for address, count in self.executed.items()
                        if address not in uncheckable) / self.executed.total()
        if imbalance > MOST_IMBALANCE:
            raise BenchError(f"{self.image}: the jumps leave {imbalance:.2%} of the executed "
                             "instructions unexplained")
