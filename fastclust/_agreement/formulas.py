"""Each label score, as a function of the table alone."""

import math
from collections.abc import Callable

import numpy as np

from fastclust import _kernels as kernels
from fastclust._agreement.contingency import Contingency
from fastclust._agreement.matching import matched_cells

AVERAGES: dict[str, Callable[[float, float], float]] = {
    "min": min,
    "geometric": lambda a, b: math.sqrt(a * b),
    "arithmetic": lambda a, b: (a + b) / 2,
    "max": max,
}


def mutual_information(table: Contingency) -> float:
    return table.information()[0]


def normalized_mutual_information(table: Contingency, average: str = "arithmetic") -> float:
    if table.is_matching:
        return 1.0
    shared, of_rows, of_columns = table.information()
    return min(1.0, shared / AVERAGES[average](of_rows, of_columns)) if shared else 0.0


def adjusted_mutual_information(table: Contingency, average: str = "arithmetic") -> float:
    if table.is_matching:
        return 1.0
    if {table.n_rows, table.n_columns} & {1, table.n}:
        return 0.0  # every table with these sums has the same information
    shared, of_rows, of_columns = table.information()
    expected = table.expected_information
    return min(1.0, (shared - expected) / (AVERAGES[average](of_rows, of_columns) - expected))


def homogeneity(table: Contingency) -> float:
    shared, of_rows, _ = table.information()
    return shared / of_rows if of_rows else 1.0


def completeness(table: Contingency) -> float:
    shared, _, of_columns = table.information()
    return shared / of_columns if of_columns else 1.0


def v_measure(table: Contingency, beta: float = 1.0) -> float:
    h, c = homogeneity(table), completeness(table)
    return min(1.0, (1 + beta) * h * c / (beta * h + c)) if h and c else 0.0


def variation_of_information(table: Contingency) -> float:
    shared, of_rows, of_columns = table.information()
    return (of_rows - shared) + (of_columns - shared)


def rand(table: Contingency) -> float:
    neither, _, _, both = table.pairs
    return 1.0 if table.is_matching else (neither + both) / sum(table.pairs)


def adjusted_rand(table: Contingency) -> float:
    if table.is_matching:
        return 1.0
    neither, predicted, true, both = table.pairs
    spread = (both + true) * (true + neither) + (both + predicted) * (predicted + neither)
    return 2 * (both * neither - true * predicted) / spread


def fowlkes_mallows(table: Contingency) -> float:
    _, predicted, true, both = table.pairs
    return math.sqrt(both * both / ((both + predicted) * (both + true))) if both else 0.0


def pair_jaccard(table: Contingency) -> float:
    _, predicted, true, both = table.pairs
    return 1.0 if table.is_matching else both / (both + predicted + true)


def pair_precision_recall_f1(table: Contingency) -> tuple[float, float, float]:
    _, predicted, true, both = table.pairs
    precision = both / (both + predicted) if both + predicted else 1.0
    recall = both / (both + true) if both + true else 1.0
    return _with_f1(precision, recall)


def bcubed_precision_recall_f1(table: Contingency) -> tuple[float, float, float]:
    if table.is_matching:
        return 1.0, 1.0, 1.0
    cells = (table.starts, table.columns, table.counts, table.row_sums, table.column_sums)
    precision, recall = kernels.information.bcubed_sums(*cells)
    return _with_f1(min(precision / table.n, 1.0), min(recall / table.n, 1.0))


def _with_f1(precision: float, recall: float) -> tuple[float, float, float]:
    f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
    return precision, recall, f1


def purity(table: Contingency) -> float:
    largest = np.zeros(len(table.column_sums), np.int64)
    np.maximum.at(largest, table.columns, table.counts)
    return int(largest.sum()) / table.n if table.n else 1.0


def accuracy(table: Contingency) -> float:
    return int(matched_cells(table)[2].sum()) / table.n if table.n else 1.0
