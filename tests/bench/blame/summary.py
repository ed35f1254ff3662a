"""Prints the scores: a block for each set, with a line for each number of samples and skid."""
import collections
import csv
import statistics

MEASURES = ["micprof", "sampled", "last-load", "full", "ceiling", "kept"]
LEGEND = """\
Percentages. Programs, mean, min (of the programs) and worst (single run) show `{shown}`.
micprof, sampled, last-load: misses on the right instruction, against the drawn samples' causes.
full: micprof against all misses; ceiling: the drawn causes against all misses.
kept: samples that stayed in the image; cover: 95% intervals that hold the true share."""


def grouped(results, *keys):
    groups = collections.defaultdict(list)
    for result in results:
        groups[tuple(result[key] for key in keys)].append(result)
    return groups


def mean_of(results, measure):
    return statistics.fmean(result[measure] for result in results)


def figures_of(results, shown):
    """Returns (heading, share) pairs for one line."""
    programs = [(name, mean_of(runs, shown)) for (name,), runs in grouped(results, "name").items()]
    figures = programs + [("| mean", mean_of(results, shown)),
                          ("min", min(share for _, share in programs)),
                          ("worst", min(result[shown] for result in results))]
    figures += [(measure, mean_of(results, measure)) for measure in MEASURES
                if measure != shown and measure in results[0]]
    intervals = sum(result.get("intervals", 0) for result in results)
    if "intervals" in results[0]:
        figures.append(("cover", sum(result["covering"] for result in results) / (intervals or 1)))
    return figures


def print_table(results, shown):
    for (group,), members in grouped(results, "set").items():
        lines = []
        by_line = grouped(sorted(members, key=lambda run: -run["samples"]), "samples", "skid")
        for (samples, skid), runs in by_line.items():
            figures = figures_of(runs, shown)
            lines.append([skid, str(samples)] + [f"{100 * share:.1f}" for _, share in figures])
        lines.insert(0, [group, "N"] + [heading for heading, _ in figures])
        widths = [max(map(len, column)) for column in zip(*lines)]
        for first, *rest in lines:
            print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]))
        print()
    print(LEGEND.format(shown=shown))


def write_csv(results, path):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, results[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(results)
