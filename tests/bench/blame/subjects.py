"""The programs to score, each with a folder of its own in the cache."""
import dataclasses
import hashlib
import itertools
import json
import pathlib
import random
import shutil
import sys
import time

import k1om_code
import planted
import truth_file
from model import BenchError, output_of

SOURCES = pathlib.Path(__file__).with_name("programs")
GATHERS = "-O3 -ffast-math -march=haswell"  # gcc 12 emits gathers only for a named CPU

FLAGS = {
    "tuning": {"bfs": "-O2", "cg": GATHERS, "fem": "-O3", "join": "-O2", "lookup": "-O2",
               "mesh": "-O2", "multigrid": "-O3", "pagerank": GATHERS, "pic": GATHERS},
    "held-out": {"advect": GATHERS, "cells": GATHERS, "dijkstra": "-O2", "lbm": "-O3",
                 "octree": "-O2", "spgemm": "-O2"},
}
SPMV = "{kernel} spmv --threads 1 --size 32K --footprint 4M --repeat 12 --isa".split()
FORCE = "{kernel} force --threads 1 --size 32K --repeat 6 --isa".split()
QUERIES = """create table t(k, v);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 60000)
        insert into t select i * 48271 % 60013, printf('%060d', i) from n;
    create index by_k on t(k);
    select sum(length(b.v)) from t a join t b on b.k = a.k * 31 % 60013;"""
BY_FIRST_WORD = '[limit(30000; inputs) | split(" ")] | group_by(.[0]) | map([.[0][0], length])'
# It uses no hash, since Perl seeds those afresh in each run.
BY_RHYME = "print map $$_[1], sort {{ $$a[0] cmp $$b[0] }} map [scalar reverse($_), $_], <>"
COMMANDS = {
    "tuning": {"spmv-avx2": SPMV + ["avx2"], "spmv-scalar": SPMV + ["scalar"],
               "force-avx2": FORCE + ["avx2"], "force-scalar": FORCE + ["scalar"],
               "zstd": "zstd -9 --single-thread --no-asyncio -c {text}".split(),
               "mawk": ["mawk", "{{ for (i = 1; i <= NF; i++) n[$i]++ }}", "{text}"],
               "bzip2": "bzip2 -9 -c {text}".split(), "xz": "xz -3 -T1 -c {text}".split(),
               "sqlite3": ["sqlite3", "-init", "/dev/null", ":memory:", QUERIES],
               "sort": "sort --parallel=1 {text}".split()},
    "held-out": {"jq": ["jq", "-Rn", BY_FIRST_WORD, "{text}"],
                 "perl": ["perl", "-e", BY_RHYME, "{text}"]},
}
SETS = list(COMMANDS)


def random_text():
    """3 MB of invented words with Zipf's frequencies."""
    generator = random.Random(1)
    words = ["".join(generator.choices("eeettaaooiinnsshrdlcumwfgypbvk", k=generator.randint(2, 9)))
             for _ in range(100000)]
    odds = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return "".join(" ".join(generator.choices(words, cum_weights=odds, k=6)) + "\n"
                   for _ in range(80000))


@dataclasses.dataclass
class Subject:
    group: str
    name: str
    cache: pathlib.Path

    @property
    def folder(self):
        return self.cache / self.group / self.name


@dataclasses.dataclass
class Traced(Subject):
    """A command whose misses Callgrind counts."""
    command: list

    def prepare(self):
        program = shutil.which(self.command[0])
        if not program:
            raise BenchError(f"{self.name} needs the program {self.command[0]}")
        key = {"arguments": self.command[1:],
               "sha256": hashlib.sha256(pathlib.Path(program).read_bytes()).hexdigest()}
        stamp = self.folder / "run.json"
        if stamp.exists() and key.items() <= json.loads(stamp.read_text()).items():
            return
        stamp.unlink(missing_ok=True)
        start = time.monotonic()
        image = truth_file.measure(self.command, self.folder)
        stamp.write_text(json.dumps(key | {"program": program, "image": image}, indent=1) + "\n")
        misses = sum(truth_file.load(self.folder).misses.values())
        print(f"{self.name}: {misses:,} misses in {pathlib.Path(image).name}, "
              f"traced in {time.monotonic() - start:.0f} s", file=sys.stderr)

    def truth(self, seed):
        return truth_file.load(self.folder)


@dataclasses.dataclass
class Compiled(Traced):
    flags: str

    def prepare(self):
        output_of(["gcc", *self.flags.split(), f"{self.name}.c", "-lm", "-o", self.command[0]],
                  cwd=SOURCES)
        super().prepare()


@dataclasses.dataclass
class Planted(Subject):
    """A k1om file, on which each seed plants other misses."""
    path: pathlib.Path

    def prepare(self):
        lister = self.folder / "list_k1om"
        k1om_code.build_lister(lister)
        (self.folder / "listing.tsv").write_text(k1om_code.listing_of(self.path, lister))
        (self.folder / "image").write_bytes(self.path.read_bytes())

    def truth(self, seed):
        return planted.plant(self.folder / "image", (self.folder / "listing.tsv").read_text(),
                             random.Random(f"{self.name} {seed}"))


def subjects_of_set(group, cache, kernel):
    text = cache / "words.txt"
    if not text.exists():
        text.write_text(random_text())
    compiled = [Compiled(group, name, cache, [str(cache / group / name / name)], flags)
                for name, flags in FLAGS[group].items()]
    traced = [Traced(group, name, cache, [word.format(kernel=kernel, text=text) for word in words])
              for name, words in COMMANDS[group].items()]
    return compiled + traced
