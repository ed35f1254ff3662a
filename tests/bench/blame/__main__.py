"""Scores micprof's blame on known misses, blurred by skids that it is not told."""
import argparse
import concurrent.futures
import os
import pathlib
import random
import re
import shlex
import sys

import blur
import scores
import subjects
import summary
from model import BenchError
from skids import SKIDS

BUILT = pathlib.Path(__file__).resolve().parents[3] / "build" / "bin"


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def named_command(text):
    match = re.fullmatch(r"(\w[\w.-]*)=(.*\S.*)", text, re.DOTALL)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME='CMD ARGS'")
    return match[1], shlex.split(match[2])


def absolute(text):
    return pathlib.Path(text).resolve()


def parse_options():
    parser = argparse.ArgumentParser("python3 tests/bench/blame", description=__doc__)
    add = parser.add_argument
    add("cache", type=absolute, help="folder for the truths, the tables and scores.csv")
    add("--set", nargs="+", choices=subjects.SETS, default=[],
        help="default: tuning, unless --command or --k1om is given")
    add("--command", type=named_command, action="append", default=[], metavar="NAME='CMD ARGS'",
        help="another program to trace; may be repeated")
    add("--k1om", type=absolute, nargs="+", default=[], metavar="FILE",
        help="linked k1om files to plant misses in")
    add("--only", nargs="+", metavar="NAME", help="just these of the programs")
    add("--skids", nargs="+", choices=SKIDS, default=list(SKIDS), help="default: all")
    add("--samples", type=positive, nargs="+", default=[20000, 500], metavar="N",
        help="default: 20000 500")
    add("--seeds", type=positive, default=3, metavar="N", help="draws of each table (default: 3)")
    add("--show", choices=summary.MEASURES, help="the figure to give for each program")
    add("--baselines", action="store_true", help="write the tables, but do not run micprof")
    add("--micprof", type=absolute, default=BUILT / "micprof", metavar="FILE")
    add("--kernel", type=absolute, default=BUILT / "micprof-kernel", metavar="FILE")
    options = parser.parse_args()
    if options.baselines and options.show in ("micprof", "full"):
        parser.error(f"--show {options.show} needs micprof, which --baselines does not run")
    return options


def chosen_subjects(options):
    cache = options.cache
    groups = options.set or ([] if options.command or options.k1om else ["tuning"])
    chosen = [subject for group in groups
              for subject in subjects.subjects_of_set(group, cache, options.kernel)]
    chosen += [subjects.Traced("command", name, cache, words) for name, words in options.command]
    chosen += [subjects.Planted("k1om", path.name, cache, path) for path in options.k1om]
    if len({subject.folder for subject in chosen}) < len(chosen):
        raise BenchError("two programs have the same name")
    unknown = set(options.only or ()) - {subject.name for subject in chosen}
    if unknown:
        raise BenchError(f"the chosen sets have no program called {min(unknown)}")
    return [subject for subject in chosen if not options.only or subject.name in options.only]


def score_subject(subject, seed, options):
    truth = subject.truth(seed)
    results = []
    for skid in options.skids:
        blurred = blur.Blur(truth, SKIDS[skid])
        for samples in options.samples:
            name = f"skid-{skid}_n-{samples}_seed-{seed}"
            draw = blurred.draw(samples, random.Random(f"{subject.name} {name}"))
            table = subject.folder / "tables" / f"{name}.csv"
            blur.write_table(draw, table)
            blur.write_answers(draw, truth.nodes, table.with_suffix(".truth.tsv"))
            result = {"set": subject.group, "name": subject.name, "skid": skid, "samples": samples,
                      "seed": seed, "kept": draw.sampled.total() / samples}
            result |= scores.baseline_scores(draw, truth.nodes)
            if not options.baselines:
                try:
                    rows = scores.report_rows(options.micprof, table, truth)
                    result |= scores.micprof_scores(draw, rows)
                except BenchError as error:
                    raise BenchError(f"{table}: {error}") from None
            results.append(result)
    return results


def prepare(subject):
    (subject.folder / "tables").mkdir(parents=True, exist_ok=True)
    subject.prepare()


def run(options):
    options.cache.mkdir(parents=True, exist_ok=True)
    chosen = chosen_subjects(options)
    jobs = [(subject, seed, options) for subject in chosen for seed in range(1, options.seeds + 1)]
    with concurrent.futures.ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(prepare, chosen))
        results = [result for part in pool.map(score_subject, *zip(*jobs)) for result in part]
    summary.write_csv(results, options.cache / "scores.csv")
    summary.print_table(results, options.show or ("last-load" if options.baselines else "micprof"))


if __name__ == "__main__":
    try:
        run(parse_options())
    except (BenchError, OSError) as failure:
        sys.exit(f"blame benchmark: {failure}")
