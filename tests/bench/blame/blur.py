"""Draws blurred samples from a truth, and writes them as a table with its answers."""
import collections
import dataclasses

import skids
from model import OUTSIDE, BenchError, shares

EVENT = "L2_DATA_READ_MISS_MEM_FILL"
PERIOD = 10007


@dataclasses.dataclass
class Draw:
    """Only the samples that stayed in the image."""
    sampled: collections.Counter  # address: samples that landed there
    causes: collections.Counter  # place: samples that it caused
    full: dict  # place: its share of all the misses whose samples would stay


class Blur:
    def __init__(self, truth, skid):
        self.nodes = truth.nodes
        self.weights = {(cause, key): misses * chance for cause, misses in truth.misses.items()
                        for key, chance in skids.landings(truth.nodes, cause, skid).items()}
        staying = collections.Counter()
        for (cause, key), weight in self.weights.items():
            if key != OUTSIDE:
                staying[self.nodes[cause].place] += weight
        self.full = shares(staying)

    def draw(self, samples, generator):
        drawn = generator.choices(list(self.weights), self.weights.values(), k=samples)
        draw = Draw(collections.Counter(), collections.Counter(), self.full)
        for (cause, key), count in collections.Counter(drawn).items():
            if key != OUTSIDE:
                draw.sampled[self.nodes[key].address] += count
                draw.causes[self.nodes[cause].place] += count
        if not draw.sampled:
            raise BenchError("every sample left the image")
        return draw


def write_table(draw, path):
    rows = (f"{address:#x},{count * PERIOD}\n" for address, count in sorted(draw.sampled.items()))
    path.write_text(f"address,{EVENT}\n" + "".join(rows))


def write_answers(draw, nodes, path):
    """`caused` is in the table's event units; `share` is of the full distribution."""
    rows = (f"{place:#x}\t{draw.causes[place] * PERIOD}\t{share:.6g}\t{nodes[place].text}\n"
            for place, share in sorted(draw.full.items()))
    path.write_text("address\tcaused\tshare\ttext\n" + "".join(rows))
