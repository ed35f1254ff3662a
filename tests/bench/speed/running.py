"""Runs commands, and measures them."""
import collections
import json
import os
import pathlib
import statistics
import subprocess
import sys

Cost = collections.namedtuple("Cost", "elapsed cpu peak parent_cpu grandparent_cpu")
PERF_RECORD = ["perf", "record", "-q", "--no-bpf-event", "-N"]


def median_cost(costs):
    return Cost(*map(statistics.median, zip(*costs)))


class Runner:
    """Runs everything in the cache folder, with the build's programs first on the path."""

    def __init__(self, build):
        self.build = build.resolve()
        self.cache = self.build / "bench"
        self.cache.mkdir(exist_ok=True)
        folders = [f"{self.build}/{name}"
                   for name in ("bin", "tests/bench/speed", "tests/programs")]
        self.environment = dict(os.environ, PATH=":".join(folders + [os.environ["PATH"]]),
                                DEBUGINFOD_URLS="", PERF_BUILDID_DIR=str(self.cache / "build-ids"))

    def run(self, command, stdout=subprocess.DEVNULL):
        words = list(map(str, command))
        done = subprocess.run(words, cwd=self.cache, env=self.environment, text=True, stdout=stdout,
                              stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode:
            sys.exit(f"failed: {' '.join(words)}\n{done.stderr}")
        return done.stdout

    def output(self, command):
        return self.run(command, subprocess.PIPE)

    def report(self, *arguments):
        return json.loads(self.output(["micprof", "report", "--format", "json", *arguments]))

    def cost(self, command, under=()):
        """Of one run of the command, which may be under a profiler."""
        self.run([*under, "measure", "cost.json", *command])
        return Cost(**json.loads((self.cache / "cost.json").read_text()))

    def costs(self, *commands, seconds=3):
        """Medians of up to nine turns; a command that has used `seconds` gets no further one."""
        for word in {word for command in commands for word in command}:
            if isinstance(word, pathlib.Path):
                self.run(["cat", word])  # into the page cache
        runs = [[] for _ in commands]
        for _ in range(9):
            for command, done in zip(commands, runs):
                if sum(cost.elapsed for cost in done) < seconds:
                    done.append(self.cost(command))
        return [median_cost(done) for done in runs]
