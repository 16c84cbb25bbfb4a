"""Turn pytest-benchmark's results into one HTML page and Markdown."""

import functools
import json
import re
import statistics
from collections import defaultdict

from bench.case import OURS
from bench.goals import MISSED
from bench.sweep import LIMITS
from bench.sweep.inputs import GROUP as SWEEP
from fastclust._cli.output import for_reading
from fastclust._cli.report.page import Section, png, write_page

METHOD = [
    "A ratio is the peer's time over ours, from one run on the same input. Both sides may use "
    "every core, and the whole public call is timed, with its validation.",
    "Times are the best of several warm calls. A peer that takes seconds is run once.",
    "A peer marked * did part of the job, and its time was scaled up: 20,000 of the rows, or "
    "200,000 for our exact widths, by the square; or 5 of the 190 pairs of labelings.",
    "The sweep takes each call through shapes and forms that no goal was set for, from 50 to "
    "10,000,000 rows. Its goal is 2x the fastest peer from 1,000 rows up. Where no library has a "
    "call, the peer is the few lines that users write, in bench/peers.py.",
    "The error is the largest difference from any peer's values, relative where they exceed 1. It "
    "includes the peer's own rounding. Peak memory is what our call allocates, by tracemalloc.",
    "blobs is scikit-learn's make_blobs. overlapping is a Gaussian mixture of uneven clusters, "
    "whose column j has scale j^-0.6, labelled by k-means. random labels is the same with uniform "
    "labels. Label pairs agree on 70% of rows.",
    "The limits are NumPy's 3,000 x 3,000 matrix product, and its max over 512 MB on every core.",
]
# The cases that open the page, by the start of their names.
HEADLINES = {
    "overlapping, 1,000,000 x 2 float64, k=10": "Silhouette, 1,000,000 x 2, 10 clusters",
    "overlapping, 20,000 x 50 float32": "Silhouette, 20,000 x 50 float32, 30 overlapping clusters",
    "random labels, 20,000 x 768 float64": "Silhouette, 20,000 x 768, random labels",
    "cosine: overlapping": "Cosine silhouette, 20,000 x 50",
    "gower: 20,000 x 10, 0%": "Gower silhouette, 20,000 x 10",
    "silhouettes of 20 k-means labelings, 20,000": "Silhouettes of 20 labelings, 20,000 x 50",
    "normalized_mutual_info_score: 1,000,000 rows, 10 labels": "NMI, 1,000,000 rows, 10 labels",
    "adjusted_mutual_info_score: 100,000 rows, 1,000": "AMI, 100,000 rows, 1,000 labels",
    "blobs, 20,000 x 50 float64, k=10": "`select_k`, 20,000 x 50",
    "fastclust score: 1,000,000": "`fastclust score`, 1,000,000 x 8 CSV, no silhouette",
}
_FEW_ROWS = re.compile(r": (50|100) ")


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
        _times(target) + f" {MISSED}" * (ratios[name] < target)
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


def _headlines(groups):
    cases = {case: runs for group in groups.values() for case, runs in reversed(group.items())}
    for start, title in HEADLINES.items():
        named = sorted((case for case in cases if case.startswith(start)), key=len)
        for runs in (cases[case] for case in named[:1]):
            peer = next(name for name in runs if not name.startswith((OURS, "our")))
            yield {
                "call": title,
                "ms": runs[OURS]["seconds"] * 1e3,
                "peer": peer + "*" * (runs[peer]["scale"] > 1),
                "faster by": _times(_ratios(runs)[peer]),
            }


def _least_ratios(sweep):
    """By case from 1,000 rows up, the worst first."""
    large = {case: runs for case, runs in sweep.items() if not _FEW_ROWS.search(case)}
    least = {case: min(_ratios(runs).values()) for case, runs in large.items() if len(runs) > 1}
    return dict(sorted(least.items(), key=lambda pair: pair[1]))


def _under_twice(sweep):
    """The cases that miss 2x, gathered by what holds them there."""
    by_limit = defaultdict(list)
    for case, ratio in _least_ratios(sweep).items():
        if ratio < 2:
            found = (why for pattern, why in LIMITS.items() if re.search(pattern, case))
            milliseconds = float(f"{sweep[case][OURS]['seconds'] * 1e3:.2g}")
            measured = f"{case} ({_times(ratio)}, {milliseconds:,g} ms)"
            by_limit[next(found, "Not explained")].append(measured)
    return [{"limit": why, "cases": "; ".join(cases)} for why, cases in by_limit.items()]


def _by_call(sweep):
    by_call = defaultdict(list)
    for case, ratio in _least_ratios(sweep).items():
        by_call[case.partition(":")[0]].append(ratio)
    return [
        {
            "call": call,
            "cases": len(ratios),
            "worst": _times(ratios[0]) + f" {MISSED}" * (ratios[0] < 2),
            "median": _times(statistics.median(ratios)),
            "best": _times(ratios[-1]),
        }
        for call, ratios in by_call.items()
    ]


def _missed(tables):
    return [
        {
            "table": name,
            "case": row.get("case") or row["check"],
            "measured": row.get("ratio to") or row["measured"],
            "goal": row["goal"],
        }
        for name, rows in tables.items()
        for row in rows
        if MISSED in row.get("goal", "")
    ]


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
    groups = load(results)
    opening = {"Headlines": list(_headlines(groups))}
    sweep = groups.pop(SWEEP, {})
    plots = {
        f"Time {group}": functools.partial(_draw_scaling, group.split()[1], groups.pop(group))
        for group in list(groups)
        if group.startswith("against")
    }
    tables = {group: [_record(*case) for case in cases.items()] for group, cases in groups.items()}
    tables |= other_tables
    # A missed row stands once, at the top.
    opening["Missed goals"] = _missed(tables)
    met = {n: [r for r in rows if MISSED not in r.get("goal", "")] for n, rows in tables.items()}
    if sweep:
        n_cases = len(_least_ratios(sweep))
        opening[f"Under 2x the fastest peer, of {n_cases} swept cases"] = _under_twice(sweep)
        met["The sweep by call"] = _by_call(sweep)
    opening, met = ({name: rows for name, rows in part.items() if rows} for part in (opening, met))

    lead = f"Written by `{command}`. {machine[0]}"
    fixed = "Euclidean silhouette of overlapping float32 data; otherwise n = 4,000, d = 16, k = 10."
    notes = [*METHOD, f"The plots show the {fixed}", f"Versions: {machine[1]}"]
    sections = [Section(name, table=rows) for name, rows in (opening | met).items()]
    sections += [Section("Scaling", plots=plots), Section("Method", points=notes)]
    write_page(html_path, "Benchmarks", [lead.replace("`", "")], sections)

    parts = ["# Benchmarks", lead]
    parts += [f"## {name}\n\n{markdown_table(rows)}" for name, rows in opening.items()]
    parts.append("## The other measurements")
    parts += [
        f"<details><summary>{name}</summary>\n\n{markdown_table(rows)}\n\n</details>"
        for name, rows in met.items()
    ]
    parts.append("## Scaling")
    for caption, draw in plots.items():
        image = markdown_path.with_name(f"{caption.lower().replace(' ', '-')}.png")
        image.write_bytes(png(draw))
        parts.append(f"![{caption}]({image.name})")
    parts.append("## Method\n\n" + "\n".join(f"- {note}" for note in notes))
    markdown_path.write_text("\n\n".join(parts) + "\n")
