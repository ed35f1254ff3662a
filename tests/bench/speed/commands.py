"""Every other command and format, at the usual size and at ten times that."""
from inputs import MILLION
from tables import Table, spent

RANKS = 64
OF_MANY = ["report", *(f"report --by {view}" for view in
                       ("insn", "line", "function", "thread", "cpu", "core", "rank")),
           "report --format csv", "report --format json", "report -o now.html",
           "report --format callgrind",
           "heatmap", "heatmap --by time", "heatmap --by site", "heatmap --by time -o now.svg"]
OF_ONE = ["annotate", "gathers", "diff"]


def pair_cells(bench, command, usual, larger):
    """Each size is a list of arguments."""
    twice = 2 if command == "diff" else 1
    costs = bench.runner.costs(*(["micprof", *command.split(), *arguments * twice]
                                 for arguments in (usual, larger)), seconds=0.4)
    for what, growth in (("Time", costs[1].elapsed / costs[0].elapsed),
                         ("Memory", costs[1].peak / costs[0].peak)):
        bench.targets.note(f"{what} of ten times the job", "at most 10 times: 1 or more", 1,
                           f"`{command}`", 10 / growth)
    return [spent(cost) for cost in costs]


def ranks(bench, samples):
    return [bench.inputs.capture("threads", samples, "--card", f"--rank={rank}", f"--ranks={RANKS}")
            for rank in range(RANKS)]


def table_of(bench, capture):
    """What a table from another tool would hold of the capture's main image, and that image."""
    rows = bench.runner.report("--by", "insn", capture)["rows"]
    image = max(rows, key=lambda row: row["samples"])["image"]
    path = capture.with_suffix(".csv")
    path.write_text("Address,L2_DATA_READ_MISS_MEM_FILL\n" + "".join(
        f"{row['address']},{row['raw']}\n" for row in rows
        if row["image"] == image and row["address"] and row["raw"]))
    return [path, "--binary", image]


def commands(bench):
    card = [[bench.inputs.capture("threads", count, "--card")] for count in (MILLION, 10 * MILLION)]
    code = [[bench.inputs.capture("gcc", count, "--card")] for count in (10_000, 100_000)]
    job = [ranks(bench, count) for count in (25_000, 250_000)]
    table = Table("Other commands and formats", "`micprof`", "Card, 1 M samples", "10 M",
                  "gcc, 10,000 samples", "100,000", f"{RANKS} cards, 1.6 M samples", "16 M")
    for command in OF_MANY + OF_ONE:
        table.row(f"`{command}`", *pair_cells(bench, command, *card),
                  *pair_cells(bench, command, *code),
                  *(pair_cells(bench, command, *job) if command in OF_MANY else ("", "")))
    tables = [table_of(bench, capture) for capture, in code]
    table.row("`report TABLE`", "", "", *pair_cells(bench, "report", *tables), "", "")

    table = Table("Commands that read no recording", "`micprof`", "Cost")
    for command in "events", "events --pmu knc", "doctor":
        table.row(f"`{command}`", spent(bench.runner.costs(["micprof", *command.split()])[0]))
    for count in 3, 30:
        values = ",".join(map(str, range(count)))
        cost, = bench.runner.costs(["micprof", "sweep", "--param", f"N={values}", "true", "{N}"])
        table.row(f"`sweep` of `true` over {count} values", spent(cost))
