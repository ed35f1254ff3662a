"""Prints results as Markdown."""


class Table:
    """Rows are printed as they are measured."""

    def __init__(self, title, *columns):
        print(f"\n### {title}\n")
        self.row(*columns)
        print("|" + "---|" * len(columns))

    @staticmethod
    def row(*cells):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def figure(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def size(count):
    return f"{figure(count / 1e6)} MB"


def amount(count):
    return f"{count / 1e6:.3g} M" if count >= 1e6 else f"{count:,}"


def spent(cost):
    return f"{duration(cost.elapsed)}, {size(cost.peak)}"


class Targets:
    """Gathers each target's ratios, by input, for the closing table."""

    def __init__(self):
        self.results = {}

    def note(self, measure, target, least, case, ratio):
        """Returns the ratio as a cell: bold if it is under `least`."""
        ratios = self.results.setdefault((measure, target, least), {})
        ratios[case] = min(ratio, ratios.get(case, ratio))
        return self.cell(ratio, least)

    @staticmethod
    def cell(ratio, least):
        text = f"{ratio:.2f}" if ratio < 2 else f"{ratio:.1f}" if ratio < 20 else f"{ratio:.0f}"
        return text if ratio >= least else f"**{text}**"

    def show(self):
        if not self.results:
            return
        table = Table("Targets", "Measure", "Target", "Ratio", "Missed on")
        for (measure, target, least), ratios in self.results.items():
            ends = sorted({min(ratios.values()), max(ratios.values())})
            missed = [case for case, ratio in ratios.items() if ratio < least]
            table.row(measure, target, " to ".join(self.cell(end, least) for end in ends),
                      ", ".join(missed))
