"""Reading a recording or a binary, beside perf and objdump."""
import collections
import re
import sys

from inputs import MILLION
from tables import Table, amount, duration, size, spent

LARGE = 10 * MILLION


def perf_report(path):
    return ["perf", "report", "--stdio", "-i", path]


def count_samples(bench, workload, samples):
    """Also checks that the capture holds as many as perf finds in its own file."""
    ours = bench.runner.report("--by", "cpu", bench.inputs.capture(workload, samples))["samples"]
    figures = bench.runner.output([*perf_report(bench.inputs.perf_data(workload, samples)),
                                   "--stats"])
    theirs = int(re.search(r"SAMPLE events: +(\d+)", figures)[1])
    if ours != theirs:
        sys.exit(f"{workload}: the capture has {ours} samples, and the perf.data {theirs}")
    return ours


def describe_inputs(bench):
    table = Table("The recordings", "Input", "Samples", "Threads", "Images", "Functions",
                  "Addresses")
    for workload in bench.workloads:
        capture = bench.inputs.capture(workload)
        rows = [row for row in bench.runner.report("--by", "insn", capture)["rows"]
                if row["samples"]]
        functions = bench.runner.report("--by", "function", capture)["rows"]
        threads = bench.runner.report("--by", "thread", capture)["rows"]
        table.row(workload, *map(amount, (
            sum(row["samples"] for row in rows), len(threads), len({row["image"] for row in rows}),
            sum(row["samples"] > 0 for row in functions), len(rows))))


def report(bench):
    table = Table("`report`", "Input", "Samples", "`perf report`", "Capture", "Ratio",
                  "With fitted blame", "Ratio", "`perf.data`", "Ratio")
    for samples in LARGE, None:
        for workload in bench.workloads:
            perf_data = bench.inputs.perf_data(workload, samples)
            count = count_samples(bench, workload, samples)
            perf, timer, misses, imported = bench.runner.costs(
                perf_report(perf_data),
                ["micprof", "report", bench.inputs.capture(workload, samples)],
                ["micprof", "report", bench.inputs.capture(workload, samples, "--card")],
                ["micprof", "report", perf_data], seconds=3 if samples else 0.5)
            cells = []
            for measure, least, cost in (("`report` on 10 M samples", 10, timer),
                                         ("The same, with fitted blame", 10, misses),
                                         ("`report` on a `perf.data`", 4, imported)):
                cells += [spent(cost), bench.ratio(samples, measure, least, workload,
                                                   perf.elapsed / cost.elapsed)]
            table.row(workload, amount(count), spent(perf), *cells)
            if samples:
                bench.targets.note("Peak memory of `report`", "perf's is 2 times as much", 2,
                                   workload, perf.peak / timer.peak)


def dearest_own_function(rows):
    """In the image with the most samples, and named as perf does: without its parameters."""
    by_image = collections.Counter()
    for row in rows:
        by_image[row["image"]] += row["samples"]
    names = (re.fullmatch(r"([\w.:]+)(\(.*)?", row["function"] or "")
             for image, _ in by_image.most_common() for row in rows if row["image"] == image)
    return next(name[1] for name in names if name)


def annotate(bench):
    table = Table("`annotate`", "Input", "Samples", "`perf annotate`", "micprof", "Ratio")
    for samples in LARGE, None:
        for workload in bench.workloads:
            # Left alone, perf would list every sampled function, and micprof one.
            rows = bench.runner.report("--by", "function", bench.inputs.capture(workload))["rows"]
            name = dearest_own_function(rows)
            perf, ours = bench.runner.costs(
                ["perf", "annotate", "--stdio", "-i", bench.inputs.perf_data(workload, samples),
                 name], ["micprof", "annotate", bench.inputs.capture(workload, samples), name],
                seconds=2 if samples else 0.5)
            table.row(workload, amount(samples or sum(row["samples"] for row in rows)), spent(perf),
                      spent(ours), bench.ratio(samples, "`annotate` on 10 M samples", 10, workload,
                                               perf.elapsed / ours.elapsed))


def memory(bench):
    table = Table("`report` on ten times the samples", "Input", "10 M", "100 M")
    for workload in bench.workloads:
        short, long = bench.runner.costs(*(
            ["micprof", "report", bench.inputs.capture(workload, LARGE, *options)]
            for options in ((), ("--copies=10",))), seconds=1)
        table.row(workload, spent(short), spent(long))
        bench.targets.note("The same, 10 M over 100 M samples", "flat: 0.9 or more", 0.9, workload,
                           short.peak / long.peak)


def gathers(bench):
    table = Table("`gathers`", "Binary", "Size", "`objdump -d`", "micprof", "Ratio")
    libraries = bench.runner.output(["sh", "-c", 'ldd "$(command -v clang)"'])
    large = bench.runner.cache / re.search(r"=> (\S*libLLVM\S*)", libraries)[1]
    for path in large, bench.runner.build / "bin/micprof-kernel":
        objdump, ours = bench.runner.costs(["objdump", "-d", path], ["micprof", "gathers", path])
        table.row(f"`{path.name}`", size(path.stat().st_size), duration(objdump.elapsed),
                  spent(ours), bench.ratio(path == large, "`gathers` on a 100 MB binary", 10,
                                           path.name, objdump.elapsed / ours.elapsed))
