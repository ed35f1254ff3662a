"""Measures micprof beside its peers, and prints the tables of docs/performance.md."""
import argparse
import os
import pathlib
import re

import analysis
import commands
import recording
from inputs import WORKLOADS, Inputs
from running import Runner
from tables import Targets

ROWS = {
    "inputs": analysis.describe_inputs,
    "report": analysis.report,
    "memory": analysis.memory,
    "annotate": analysis.annotate,
    "gathers": analysis.gathers,
    "bytes": recording.capture_bytes,
    "agent": recording.agent,
    "slowdown": recording.slowdown,
    "start": recording.start,
    "sustained": recording.sustained,
    "commands": commands.commands,
}


class Bench:
    def __init__(self, build, workloads):
        self.runner = Runner(build)
        self.inputs = Inputs(self.runner)
        self.targets = Targets()
        self.workloads = workloads

    def ratio(self, has_target, measure, least, case, ratio):
        """The cell for how many times faster micprof was."""
        if has_target:
            return self.targets.note(measure, f"{least} times faster", least, case, ratio)
        return self.targets.cell(ratio, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--inputs", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    arguments = parser.parse_args()
    bench = Bench(arguments.build, arguments.inputs)
    processor = re.search(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())[1]
    print(f"{len(os.sched_getaffinity(0))} CPUs ({processor}), "
          f"{bench.runner.output(['perf', '--version']).strip()}.")
    for row in arguments.rows:
        ROWS[row](bench)
    bench.targets.show()


main()
