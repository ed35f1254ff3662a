"""A measured truth on disk: truth.tsv, one executed instruction a line, beside its image."""
import csv
import dataclasses
import shutil

import callgrind
import measured
import objdump
from model import OUTSIDE, BenchError, Truth

COLUMNS = "address length executed misses last_load successors text".split()


def address_text(address):
    return "-" if address in (None, OUTSIDE) else f"{address:#x}"


def address_of(text, absent):
    return absent if text == "-" else int(text, 16)


def measure(command, folder):
    """Stores the truth of the image in which a command misses most. Returns that image's path."""
    profile = callgrind.profile_of(command)
    image = max(profile.misses, key=lambda image: profile.misses[image].total())
    if image == "???":
        raise BenchError(f"{command[0]} misses most in code that belongs to no file")
    # A copy, so that the truth outlives a rebuild or an upgrade.
    shutil.copyfile(image, folder / "image")
    flow = measured.Flow(profile, image, objdump.instructions(folder / "image"))
    flow.check_misses(profile)
    flow.check_edges()
    with open(folder / "truth.tsv", "w") as file:
        print(*COLUMNS, sep="\t", file=file)
        for address, node in flow.nodes.items():
            successors = " ".join(f"{address_text(key)}:{share:.6g}"
                                  for key, share in node.successors.items())
            print(address_text(address), node.following - address, flow.executed[address],
                  flow.misses[address], address_text(node.last_load), successors,
                  node.text, sep="\t", file=file)
    return image


def load(folder):
    truth = Truth(folder / "image", "insn", {}, {})
    with open(folder / "truth.tsv") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            address = int(row["address"], 16)
            pairs = (pair.split(":") for pair in row["successors"].split())
            truth.nodes[address] = dataclasses.replace(
                objdump.describe(address, int(row["length"]), row["text"]),
                successors={address_of(key, OUTSIDE): float(share) for key, share in pairs},
                last_load=address_of(row["last_load"], None))
            if int(row["misses"]):
                truth.misses[address] = int(row["misses"])
    return truth
