"""The public scores of two labelings. Label names never matter, and logarithms are natural."""

from typing import Any

from fastclust._agreement import formulas
from fastclust._agreement.counting import table_of
from fastclust._agreement.table import given_table
from fastclust._inputs.parameters import check_choice, check_non_negative


def mutual_info_score(labels_true: Any, labels_pred: Any, *, contingency: Any = None) -> float:
    """Mutual information in nats, from 0 up to the smaller of the two entropies.

    With `contingency`, a dense or sparse table of counts or shares, the labels are ignored.

    >>> round(mutual_info_score([0, 0, 1, 1], ["a", "a", "b", "b"]), 4)
    0.6931
    """
    if contingency is not None:
        return formulas.mutual_information(given_table(contingency, whole=False))
    return formulas.mutual_information(table_of(labels_true, labels_pred))


def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over an average of the two entropies, from 0 to 1.

    `average_method` is "min", "geometric", "arithmetic" or "max". Equal partitions score 1, even
    with one cluster or no rows.

    >>> normalized_mutual_info_score([0, 0, 1, 1], [1, 1, 0, 0])
    1.0
    """
    check_choice("average_method", average_method, formulas.AVERAGES)
    table = table_of(labels_true, labels_pred)
    return formulas.normalized_mutual_information(table, average_method)


def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """NMI corrected for chance (Vinh, Epps and Bailey, 2010): about 0 at random, at most 1.

    Unequal partitions score 0 if either is one cluster or all singletons.

    >>> round(adjusted_mutual_info_score([0, 0, 1, 1], [0, 1, 0, 1]), 4)
    -0.5
    """
    check_choice("average_method", average_method, formulas.AVERAGES)
    table = table_of(labels_true, labels_pred)
    return formulas.adjusted_mutual_information(table, average_method)


def homogeneity_score(labels_true: Any, labels_pred: Any) -> float:
    """MI over the entropy of the true labels, from 0 to 1: 1 if no cluster mixes classes.

    >>> homogeneity_score([0, 0, 1, 1], [0, 1, 2, 2])
    1.0
    """
    return formulas.homogeneity(table_of(labels_true, labels_pred))


def completeness_score(labels_true: Any, labels_pred: Any) -> float:
    """MI over the entropy of the predicted labels, from 0 to 1: 1 if no class is split.

    >>> completeness_score([0, 1, 2, 2], [0, 0, 1, 1])
    1.0
    """
    return formulas.completeness(table_of(labels_true, labels_pred))


def v_measure_score(labels_true: Any, labels_pred: Any, *, beta: float = 1.0) -> float:
    """The harmonic mean of homogeneity and completeness (Rosenberg and Hirschberg, 2007).

    It runs from 0 to 1, and is 0 if either part is. `beta` above 1 favours completeness.

    >>> round(v_measure_score([0, 0, 1, 1], [0, 1, 2, 2]), 4)
    0.8
    """
    check_non_negative("beta", beta)
    return formulas.v_measure(table_of(labels_true, labels_pred), float(beta))


def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """The three scores, from one table.

    >>> homogeneity_completeness_v_measure([0, 0, 0, 0], [0, 0, 1, 1])
    (1.0, 0.0, 0.0)
    """
    check_non_negative("beta", beta)
    table = table_of(labels_true, labels_pred)
    v_measure = formulas.v_measure(table, float(beta))
    return formulas.homogeneity(table), formulas.completeness(table), v_measure


def variation_of_information(labels_true: Any, labels_pred: Any) -> float:
    """Both entropies less twice the MI (Meila, 2003): a distance in nats, from 0 to log n.

    >>> variation_of_information([0, 0, 1, 1], [1, 1, 0, 0])
    0.0
    """
    return formulas.variation_of_information(table_of(labels_true, labels_pred))


def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs of rows on which the labelings agree (Rand, 1971); 1 with no pairs.

    >>> round(rand_score([0, 0, 1, 2], [0, 0, 1, 1]), 4)
    0.8333
    """
    return formulas.rand(table_of(labels_true, labels_pred))


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The Rand index corrected for chance (Hubert and Arabie, 1985), from -0.5 to 1.

    >>> adjusted_rand_score([0, 0, 1, 1], [0, 1, 0, 1])
    -0.5
    """
    return formulas.adjusted_rand(table_of(labels_true, labels_pred))


def fowlkes_mallows_score(labels_true: Any, labels_pred: Any) -> float:
    """The geometric mean of precision and recall over pairs; 0 if no pair is together in both.

    >>> fowlkes_mallows_score([0, 0, 1, 1], [1, 1, 0, 0])
    1.0
    """
    return formulas.fowlkes_mallows(table_of(labels_true, labels_pred))


def pair_jaccard_score(labels_true: Any, labels_pred: Any) -> float:
    """Pairs together in both labelings over pairs together in either; 1 for equal partitions.

    >>> pair_jaccard_score([0, 0, 1, 2], [0, 0, 1, 1])
    0.5
    """
    return formulas.pair_jaccard(table_of(labels_true, labels_pred))


def purity_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of rows in their predicted cluster's commonest true class; 1 with no rows.

    >>> purity_score([0, 0, 1, 1], [0, 0, 0, 1])
    0.75
    """
    return formulas.purity(table_of(labels_true, labels_pred))


def clustering_accuracy_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of rows that agree under the best one-to-one matching of labels; 1 with no rows.

    >>> clustering_accuracy_score([0, 0, 1, 1], [2, 2, 0, 1])
    0.75
    """
    return formulas.accuracy(table_of(labels_true, labels_pred))
