"""Turn pytest-benchmark's results into one HTML page and Markdown."""

import functools
import json
import statistics
from collections import defaultdict

from bench.case import OURS
from bench.sweep import LIMITS
from bench.sweep.inputs import GROUP as SWEEP
from fastclust._cli.output import for_reading
from fastclust._cli.report.page import png, write_page

METHOD = [
    "A ratio is the peer's time over ours, from one run on the same input. Both sides may use "
    "every core, and the whole public call is timed, with its validation.",
    "Times are the best of several warm calls. A peer that takes seconds is run once.",
    "A peer marked * did part of the job and its time was scaled up: 20,000 of the 200,000 rows "
    "(times 100), or 5 of the 190 pairs of labelings.",
    "The error is the largest difference from any peer's values, relative where they exceed 1. It "
    "includes the peer's own rounding. Peak memory is what our call allocates, by tracemalloc.",
    "blobs is scikit-learn's make_blobs. overlapping is a Gaussian mixture of uneven clusters, "
    "whose column j has scale j^-0.6, labelled by k-means. random labels is the same with uniform "
    "labels. Label pairs agree on 70% of rows.",
    "The limits are NumPy's 3,000 x 3,000 matrix product, and its max over 512 MB on every core.",
]
_WORST_SHOWN = 15


def load(path):
    """By group, then case, then contender: the seconds and what else was noted."""
    groups = defaultdict(lambda: defaultdict(dict))
    for run in json.loads(path.read_text())["benchmarks"]:
        info = run["extra_info"]
        seconds = run["stats"]["min"] * info["scale"]
        groups[info["group"]][info["case"]][info["contender"]] = info | {"seconds": seconds}
    return groups


def _times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.2g}x" if ratio < 1 else f"{ratio:.1f}x"


def _ratios(runs):
    return {
        name: run["seconds"] / runs[OURS]["seconds"] for name, run in runs.items() if name != OURS
    }


def _record(case, runs):
    ratios = _ratios(runs)
    errors = [run["error"] for run in runs.values() if run["error"] is not None]
    goals = [
        f"{_times(target)}{' MISSED' * (ratios[name] < target)}"
        for name in ratios
        if (target := runs[name]["target"])
    ]
    return {
        "case": case,
        "ms": runs[OURS]["seconds"] * 1e3,
        "ratio to": "; ".join(
            f"{name}{'*' * (runs[name]['scale'] > 1)} {_times(r)}" for name, r in ratios.items()
        ),
        "goal": "; ".join(goals),
        "error": f"{max(errors):.0e}" if errors else "",
        "peak MB": round(runs[OURS]["peak"] / 1e6, 1),
    }


def _sweep_tables(cases):
    least = {case: min(_ratios(runs).values()) for case, runs in cases.items() if len(runs) > 1}
    ranked, by_call = sorted(least, key=least.get), defaultdict(list)
    for case in ranked:
        by_call[case.partition(":")[0]].append(least[case])
    worst = ranked[: max(_WORST_SHOWN, sum(ratio < 2 for ratio in least.values()))]

    def limit(case):
        found = (why for pattern, why in LIMITS.items() if pattern.search(case))
        return next(found, "not explained") if least[case] < 2 else ""

    return {
        f"The worst of the {len(least)} cases in the sweep": [
            _record(case, cases[case]) | {"limit": limit(case)} for case in worst
        ],
        "The sweep by call, against the fastest peer": [
            {
                "call": call,
                "cases": len(ratios),
                "worst": _times(ratios[0]),
                "median": _times(statistics.median(ratios)),
                "best": _times(ratios[-1]),
            }
            for call, ratios in by_call.items()
        ],
    }


def _draw_scaling(axis, cases, ax):
    for name in next(iter(cases.values())):
        ax.loglog(
            list(map(int, cases)),
            [runs[name]["seconds"] for runs in cases.values()],
            "o-",
            label=name,
        )
    ax.set(xlabel=axis, ylabel="seconds")
    ax.legend()


def markdown_table(records):
    rows = zip(*([name, "---", *cells] for name, cells, _ in for_reading(records)), strict=True)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def write(results, other_tables, machine, command, html_path, markdown_path):
    tables, plots = {}, {}
    for group, cases in load(results).items():
        if group.startswith("against"):
            plots[group] = functools.partial(_draw_scaling, group.split()[1], cases)
        elif group == SWEEP:
            tables |= _sweep_tables(cases)
        else:
            tables[group] = [_record(case, runs) for case, runs in cases.items()]
    tables |= other_tables
    lead = f"Written by `{command}`. {machine[0]}"
    fixed = "Euclidean silhouette of overlapping float32 data; otherwise n = 4,000, d = 16, k = 10."
    captioned = {f"Time {group}": draw for group, draw in plots.items()}
    notes = [*METHOD, f"The plots show the {fixed}", f"Versions: {machine[1]}"]
    write_page(html_path, "Benchmarks", lead.replace("`", ""), tables, captioned, notes, "Method")

    parts = ["# Benchmarks", lead]
    parts += [f"## {name}\n\n{markdown_table(records)}" for name, records in tables.items()]
    parts.append("## Scaling")
    for group, draw in plots.items():
        image = markdown_path.with_name(f"time-{group.replace(' ', '-')}.png")
        image.write_bytes(png(draw))
        parts.append(f"![Time {group}]({image.name})")
    parts.append("## Method\n\n" + "\n".join(f"- {note}" for note in notes))
    markdown_path.write_text("\n\n".join(parts) + "\n")
