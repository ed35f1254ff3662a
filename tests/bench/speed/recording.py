"""What it costs to record, beside perf record."""
import os
import statistics
import struct

from inputs import WORKLOADS
from running import PERF_RECORD, median_cost
from tables import Table, amount, duration, figure

FILE_HEADER_SIZE, FRAME_HEADER_SIZE, FRAME_CHUNK = 16, 12, 5
TURNS = 15
OUTLIERS = 3  # on each side: the rest of 15 values spans their true median with a chance of 96%


def recorders(*options):
    """perf, with and without compression, and micprof: each with its file."""
    def recorder(name, *command):
        return name, [*command, *options, "-o", name, "--"]
    return (recorder("now.perf", *PERF_RECORD, "-B"),
            recorder("now.z.perf", *PERF_RECORD, "-B", "-z"),
            recorder("now.data", "micprof", "record", "-q"))


def timer(hertz):
    return recorders("-e", "cpu-clock:u", "-F", hertz)


def faults():
    return recorders("-e", "page-faults:u", "-c", 1)


def faulting(each):
    return ["crew", 0, 1] + [each] * min(len(os.sched_getaffinity(0)), 60)


def totals(bench, name):
    return bench.runner.report("--by", "cpu", name)


def bytes_without_images(path):
    content = path.read_bytes()
    offset, images = FILE_HEADER_SIZE, 0
    while offset < len(content):
        word, = struct.unpack_from("<I", content, offset)
        size = FRAME_HEADER_SIZE + (word >> 8)
        images += size if word & 0xff == FRAME_CHUNK else 0
        offset += size
    return len(content) - images


def capture_bytes(bench):
    table = Table("Bytes a sample at 4 kHz", "Input", "`perf record -z`", "micprof", "Ratio")
    for workload in bench.workloads:
        bench.inputs.perf_data(workload)
        each = []
        for (name, under), measure in zip(timer(4000)[1:], (os.path.getsize, bytes_without_images)):
            bench.runner.run([*under, *WORKLOADS[workload]])
            each.append(measure(bench.runner.cache / name) / totals(bench, name)["samples"])
        table.row(workload, *(f"{count:.2f}" for count in each), bench.targets.note(
            "Bytes a sample", "`perf record -z` takes 2 times as many", 2, workload,
            each[0] / each[1]))


def agent(bench):
    table = Table("The recorder's CPU time a sample", "Sampling", "`perf record`", "With `-z`",
                  "Agent", "Ratio", "Agent and host")
    # perf is counted only while the program runs, so each run fills its rings many times.
    for case, tools, command, turns in (
            ("page faults", faults(), faulting(1_000_000), 3),
            ("20 kHz", timer(20000), ["micprof-kernel", "spmv", "--repeat", 300], 1)):
        runs = [[] for _ in tools]
        for _ in range(turns):
            for (_, under), done in zip(tools, runs):
                done.append(bench.runner.cost(command, under))
        costs = [median_cost(done) for done in runs]
        counts = [totals(bench, name)["samples"] for name, _ in tools]
        perf, packing, ours = (cost.parent_cpu / count for cost, count in zip(costs, counts))
        cells = [f"{figure(seconds * 1e9)} ns"
                 for seconds in (perf, packing, ours, ours + costs[2].grandparent_cpu / counts[2])]
        table.row(case, *cells[:3], bench.targets.note(
            "Agent CPU a sample", "perf's is 2 times as much", 2, case, perf / ours), cells[3])


def turns_of(bench, command, profilers):
    """The elapsed times under each. The order rotates, so that none always follows another."""
    runs = [[] for _ in profilers]
    for turn in range(TURNS):
        for step in range(len(profilers)):
            index = (turn + step) % len(profilers)
            runs[index].append(bench.runner.cost(command, profilers[index]).elapsed)
    return runs


def ratios(these, those):
    return sorted(this / that for this, that in zip(these, those))


def slowdown(bench):
    table = Table("The program's slowdown", "Program", "Rate", "Under perf", "Under micprof",
                  "Ratio", "Its 96% interval")
    for name, command in ("force", ["micprof-kernel", "force"]), ("steady", ["steady", 1000]):
        for hertz in 1000, 4000:
            (_, perf), _, (_, ours) = timer(hertz)
            plain, *profiled = turns_of(bench, command, ((), perf, ours))
            paired = ratios(*profiled)
            rate = f"{hertz // 1000} kHz"
            table.row(name, rate,
                      *(f"{statistics.median(ratios(runs, plain)) - 1:.1%}" for runs in profiled),
                      bench.targets.note("The program's time", "under perf, 1 times as long", 1,
                                         f"{name} at {rate}", statistics.median(paired)),
                      f"{paired[OUTLIERS]:.3f} to {paired[-1 - OUTLIERS]:.3f}")


def start(bench):
    table = Table("Starting and stopping", "Command", "perf", "micprof", "Ratio")
    perf, ours = bench.runner.costs(
        ["perf", "record", "--no-bpf-event", "-B", "-N", "-o", "now.perf", "--", "true"],
        ["micprof", "record", "-o", "now.data", "--", "true"])
    table.row("`record -- true`", duration(perf.elapsed), duration(ours.elapsed),
              bench.ratio(True, "`record -- true`", 4, "true", perf.elapsed / ours.elapsed))
    perf, ours = bench.runner.costs(*([tool, "stat", "--", "true"] for tool in ("perf", "micprof")))
    table.row("`stat -- true`", duration(perf.elapsed), duration(ours.elapsed),
              bench.targets.cell(perf.elapsed / ours.elapsed, 0))


def sustained(bench):
    table = Table("Every page fault, on all CPUs", "Recorder", "Samples", "A second", "Lost")
    perf, _, ours = faults()
    for tool, (name, under) in ("perf", perf), ("micprof", ours):
        cost = bench.runner.cost(faulting(3_000_000), under)
        found = totals(bench, name)
        table.row(tool, amount(found["samples"]), amount(round(found["samples"] / cost.elapsed)),
                  amount(found["lost"]))
    bench.targets.note("Samples kept at the highest rate", "all: 1", 1, "page faults",
                       found["samples"] / (found["samples"] + found["lost"]))
