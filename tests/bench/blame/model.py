"""What the benchmark knows of a program: its instructions, their flow and their misses."""
import dataclasses
import pathlib
import subprocess

# The node that stands for all code outside the image.
OUTSIDE = -1


class BenchError(Exception):
    """A failure whose message is all that the user needs."""


@dataclasses.dataclass(slots=True)
class Node:
    """An instruction. In an unrolled gather loop, several nodes have the same address."""
    address: int
    text: str
    flow: str  # "call", "ret", "jump" (always), "branch" (sometimes) or "plain"
    following: int  # the next address
    target: int | None  # of a direct call, jump or branch
    is_load: bool
    reads: frozenset
    writes: frozenset
    loaded: frozenset  # the registers that wait for a load's data
    successors: dict = dataclasses.field(default_factory=dict)  # node key: probability
    site: int | None = None  # the first gather, for any instruction of a KNC gather loop
    last_load: int | None = None  # the place of the nearest load at a lower address

    @property
    def place(self):
        """The address at which blame is scored."""
        return self.address if self.site is None else self.site


@dataclasses.dataclass
class Truth:
    image: pathlib.Path
    view: str  # the value of micprof's --by
    nodes: dict  # key: Node. An instruction's address is the key by which it is entered.
    misses: dict  # key: weight


def note_last_loads(nodes):
    last = None
    for node in sorted(nodes, key=lambda node: node.address):
        node.last_load = last
        if node.is_load:
            last = node.place


def shares(weights):
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items() if weight > 0}


def output_of(command, **options):
    """Runs a command, and returns what it printed."""
    command = [str(word) for word in command]
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(command, stderr=subprocess.PIPE, **options)
    if done.returncode:
        raise BenchError(f"`{' '.join(command)}` ended with status {done.returncode}:\n"
                         + done.stderr.decode(errors="replace")[-2000:].rstrip())
    return (done.stdout or b"").decode(errors="replace")
