"""Judges the model on the commands that are given, each as one shell-quoted word.

  agreement  its L2 read misses against Callgrind's, with one thread and no prefetcher
  speed      the time that it adds to Valgrind with no tool, against what Callgrind adds
  skid       how much of the truth blame recovers when samples skid by 1 to 3 instructions
"""
import argparse
import collections
import concurrent.futures
import json
import os
import pathlib
import resource
import shlex
import subprocess
import sys
import tempfile
import time

sys.path.append(str(pathlib.Path(__file__).with_name("blame")))
import callgrind  # noqa: E402

EVENT = "L2_DATA_READ_MISS_MEM_FILL"
CALLGRIND = "--tool=callgrind --cache-sim=yes --dump-instr=yes --separate-threads=yes".split()
CARD_CACHES = "--I1=32768,8,64 --D1=32768,8,64 --LL=524288,8,64".split()


def run(command, **environment):
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                   env={"PATH": os.environ["PATH"], "LC_ALL": "C", **environment})


def report(options, *arguments):
    text = subprocess.check_output([options.micprof, "report", options.capture, "--format", "json",
                                    *arguments], stderr=subprocess.DEVNULL)
    return json.loads(text)["rows"]


def record(options, target, *arguments):
    return [options.micprof, "record", "-q", "--on", target, "-o", options.capture, *arguments]


def by_place(rows):
    return collections.Counter({(row["image"], int(row["address"], 16)): row["attributed"]
                                for row in rows if row["address"] and row["kind"] != "unresolved"})


def overlap(truth, guess, guessed_total):
    """The sum over places of the smaller of the two shares."""
    total = truth.total()
    return sum(min(count / total, guess[place] / guessed_total) for place, count in truth.items())


def agreement(options, command):
    profile = callgrind.profile_of(command)
    truth = collections.Counter({(image, address): count
                                 for image, misses in profile.misses.items()
                                 for address, count in misses.items()})
    run(record(options, "model:prefetch=off", "-e", EVENT, "-c", "1", "--", *command),
        OMP_NUM_THREADS="1")
    rows = report(options, "--by", "insn")
    total = sum(row["attributed"] for row in rows)
    return {"callgrind": profile.all_misses, "model": total,
            "difference": total / profile.all_misses - 1,
            "by_instruction": overlap(truth, by_place(rows), total)}


def seconds_of(command):
    """Elapsed, and on the CPUs."""
    def clocks():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), usage.ru_utime + usage.ru_stime
    before = clocks()
    run(command, OMP_WAIT_POLICY="passive", OMP_PROC_BIND="false")
    return [end - start for start, end in zip(before, clocks())]


def speed(options, command):
    forms = {"none": ["valgrind", "-q", "--tool=none"],
             "callgrind": ["valgrind", "-q", *CALLGRIND, *options.caches,
                           f"--callgrind-out-file={options.capture}"],
             "model": record(options, "model", "--")}
    rounds = [{name: seconds_of(prefix + command) for name, prefix in forms.items()}
              for _ in range(options.repeat)]
    result = {}
    for index, clock in enumerate(["wall", "cpu"]):
        best = {name: min(times[name][index] for times in rounds) for name in forms}
        result |= {f"{name}_{clock}": seconds for name, seconds in best.items()}
        result[f"ratio_{clock}"] = ((best["model"] - best["none"])
                                    / (best["callgrind"] - best["none"]))
    return result


def skid(options, command):
    run(record(options, "model:skid=1-3", *options.period, "--", *command))

    def compare(*arguments):
        """The events, and those among them that are raw or blamed where the truth has them."""
        truth = by_place(report(options, "-e", EVENT + ":truth", *arguments))
        rows = report(options, *arguments)
        raw = by_place({**row, "attributed": row["raw"]} for row in rows)
        return truth.total(), (truth & raw).total(), (truth & by_place(rows)).total()

    threads = [row["tid"] for row in report(options, "--by", "thread") if row["samples"]]
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        parts = list(pool.map(lambda tid: compare("--tid", str(tid)), threads))
    total, raw, blamed = compare()
    return {"threads": len(threads), "raw": raw / total, "by_site": blamed / total,
            "by_thread_and_site": sum(part[2] for part in parts) / total}


def main():
    measures = {measure.__name__: measure for measure in (agreement, speed, skid)}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("commands", nargs="+", metavar="COMMAND")
    parser.add_argument("--micprof", default="build/bin/micprof")
    parser.add_argument("--repeat", type=int, default=3, help="speed takes the best of so many")
    parser.add_argument("--card-caches", dest="caches", action="store_const", const=CARD_CACHES,
                        default=[], help="speed gives Callgrind the card's caches, not this CPU's")
    parser.add_argument("-c", dest="period", type=lambda text: ["-c", text], default=[],
                        help="the period, for skid")
    options = parser.parse_args()
    for command in options.commands:
        with tempfile.TemporaryDirectory() as folder:
            options.capture = f"{folder}/capture"
            result = measures[options.measure](options, shlex.split(command))
        figures = {name: round(figure, 4) for name, figure in result.items()}
        print(json.dumps({"command": command, **figures}), flush=True)


if __name__ == "__main__":
    main()
