"""Runs a program under Callgrind with the card's caches, and parses the profile."""
import collections
import dataclasses
import os
import subprocess
import tempfile

from model import output_of

# With --skip-plt, a stub's misses would be charged to the call.
OPTIONS = """--tool=callgrind -q --cache-sim=yes --dump-instr=yes --dump-line=no
    --collect-jumps=yes --compress-pos=no --compress-strings=no --separate-recs=1 --skip-plt=no
    --I1=32768,8,64 --D1=32768,8,64 --LL=524288,8,64""".split()

Function = collections.namedtuple("Function", "image name")
Call = collections.namedtuple("Call", "caller address callee target count")


def table_of(kind):
    return dataclasses.field(default_factory=lambda: collections.defaultdict(kind))


@dataclasses.dataclass
class Profile:
    """Addresses are ELF virtual ones. Callgrind takes a jump to another function for a call."""
    executed: dict = table_of(collections.Counter)  # function: address: count
    misses: dict = table_of(collections.Counter)  # image: address: last-level data read misses
    code_misses: dict = table_of(collections.Counter)  # the same for instruction reads
    jumps: dict = table_of(collections.Counter)  # image: (source, target): times taken
    calls: list = dataclasses.field(default_factory=list)
    all_misses: int = 0  # as the simulator counted them, apart from any instruction


def parse(lines):
    profile = Profile()
    names = {}
    lines = iter(lines)
    for line in lines:
        key, _, value = line.rstrip("\n").partition("=")
        if line.startswith("0x"):
            address, *costs = line.split()
            costs = dict(zip(names["events"], map(int, costs)))
            profile.executed[names["function"]][int(address, 16)] += costs.get("Ir", 0)
            profile.misses[names["ob"]][int(address, 16)] += costs.get("DLmr", 0)
            profile.code_misses[names["ob"]][int(address, 16)] += costs.get("ILmr", 0)
        elif key in ("jump", "jcnd", "calls"):
            count, target = value.split()
            count, target = int(count.partition("/")[0]), int(target, 16)
            source = int(next(lines).split()[0], 16)
            if key == "calls":
                callee = Function(names.pop("cob", names["ob"]), names["cfn"])
                profile.calls.append(Call(names["function"], source, callee, target, count))
            else:
                profile.jumps[names["ob"]][source, target] += count
        elif key == "fn":
            names["function"] = Function(names["ob"], value)
        elif key in ("ob", "cob", "cfn"):
            names[key] = value
        elif line.startswith("events:"):
            names["events"] = line.split()[1:]
        elif line.startswith("summary:"):
            profile.all_misses = int(line.split()[1 + names["events"].index("DLmr")])
    return profile


def profile_of(command):
    # A fixed environment keeps the stack's addresses, and so the misses, the same.
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        output_of(["valgrind", *OPTIONS, f"--callgrind-out-file={folder}/out", *command],
                  env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        with open(f"{folder}/out", errors="replace") as lines:
            return parse(lines)
