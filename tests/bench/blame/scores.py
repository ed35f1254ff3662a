"""Scores micprof and the two baselines on one draw."""
import collections
import json

from blur import PERIOD
from model import BenchError, output_of, shares

# An interval is judged where the true or the attributed share is at least this.
NOTABLE = 0.005
ROUNDING = 1  # event


def overlap(true_shares, counts, total):
    return sum(min(share, counts.get(place, 0) / total) for place, share in true_shares.items())


def baseline_scores(draw, nodes):
    at_sample, at_last_load = collections.Counter(), collections.Counter()
    for address, count in draw.sampled.items():
        at_sample[nodes[address].place] += count
        at_last_load[nodes[address].last_load] += count
    causes, total = shares(draw.causes), draw.sampled.total()
    return {"sampled": overlap(causes, at_sample, total),
            "last-load": overlap(causes, at_last_load, total),
            "ceiling": overlap(draw.full, draw.causes, total)}


def report_rows(micprof, table, truth):
    report = output_of([micprof, "report", table, "--binary", truth.image, "--by", truth.view,
                        "--format", "json"])
    return json.loads(report)["rows"]


def micprof_scores(draw, rows):
    """Unresolved rows earn nothing, even at the right address."""
    total = draw.sampled.total() * PERIOD
    for key in "raw", "attributed":
        reported = sum(row[key] for row in rows)
        if abs(reported - total) > ROUNDING * len(rows):
            raise BenchError(f"the table holds {total} events, but `{key}` sums to {reported}")
    attributed, low, high = (collections.Counter() for _ in range(3))
    for row in rows:
        if row["address"] is not None and row["kind"] != "unresolved":
            place = int(row["address"], 16)
            attributed[place] += row["attributed"]
            low[place] += row["low"]
            high[place] += row["high"]
    true = collections.Counter({place: share * total for place, share in draw.full.items()})
    notable = [place for place, events in (true | attributed).items() if events >= NOTABLE * total]
    return {"micprof": overlap(shares(draw.causes), attributed, total),
            "full": overlap(draw.full, attributed, total),
            "intervals": len(notable),
            "covering": sum(low[place] - ROUNDING <= true[place] <= high[place] + ROUNDING
                            for place in notable)}
