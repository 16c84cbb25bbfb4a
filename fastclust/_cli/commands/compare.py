"""`fastclust compare`."""

import itertools
import sys

import fastclust
from fastclust._batch.registry import SCORES
from fastclust._cli import remarks
from fastclust._cli.commands.shared import label_files, words
from fastclust._cli.options import Format, Output
from fastclust._cli.output import check_targets, note, print_records, print_results
from fastclust._cli.report.scores import write_comparison
from fastclust._readers.data import Data
from fastclust._readers.names import expanded
from fastclust._readers.options import Reading

_MOST_PAIRS_SHOWN = 50
# Pairing more labels than these can take long, and nobody would read the pairs.
_MOST_PAIRED = 2000


def run(
    patterns: list[str],
    labels: list[str],
    scores: list[str],
    jobs: int | None,
    reading: Reading,
    output: Output,
) -> None:
    files = expanded(patterns)
    check_targets([output.report], files + label_files(labels))
    data = Data(files, reading, note, jobs)
    names = data.add_labelings(labels)
    if len(set(names)) < 2:
        raise ValueError("compare needs at least two labelings: repeat --labels.")
    data.say(f"Comparing: {', '.join(names)}. No other column is used.")
    labelings = dict(zip(names, data.finish()[1], strict=True))
    scores = words(scores) or ["nmi", "ami", "ari"]
    result = fastclust.compare(labelings, scores=scores, n_jobs=jobs, progress=sys.stderr.isatty())
    is_symmetric = all(SCORES[name].symmetric for name in scores)
    pairs = itertools.combinations if is_symmetric else itertools.permutations
    records = [
        {"labeling": result.rows[i], "other": result.rows[j]}
        | {name: float(result[name][i, j]) for name in result.scores}
        for i, j in pairs(range(len(result.rows)), 2)
    ]

    matched, lead, partners = None, [], []
    if len(labelings) == 2 and max(x.n_clusters for x in labelings.values()) <= _MOST_PAIRED:
        matched = fastclust.match(*labelings.values(), noise=None)
        lead = [remarks.on_match(matched, *labelings)]
        partners = remarks.partners(matched, *labelings)
    print_results(lead, records, output.format)
    if partners and output.format is Format.TABLE:
        print()
        print_records(partners[:_MOST_PAIRS_SHOWN], Format.TABLE)
        if len(partners) > _MOST_PAIRS_SHOWN:
            print(f"and {len(partners) - _MOST_PAIRS_SHOWN:,} more")
    if output.report:
        write_comparison(output.report, data, lead, records, result, matched, partners)
