"""The public scores of two labelings. Label names never matter, and logarithms are natural."""

from fastclust._agreement import formulas
from fastclust._agreement.contingency import given_table
from fastclust._agreement.counting import table_of
from fastclust._docstrings import documented
from fastclust._inputs.parameters import check_choice, check_non_negative
from fastclust._types import LabelsLike, MatrixLike


@documented
def mutual_info_score(
    labels_true: LabelsLike | None,
    labels_pred: LabelsLike | None,
    *,
    contingency: MatrixLike | None = None,
) -> float:
    """Mutual information of two labelings, in nats.

    Parameters
    ----------
    $labels_true
    $labels_pred
    contingency : array-like or sparse matrix, optional
        A table of counts or shares to use instead. The labels may then be None.

    Returns
    -------
    float
        From 0 up to the smaller of the two entropies.

    Examples
    --------
    >>> round(mutual_info_score([0, 0, 1, 1], ["a", "a", "b", "b"]), 4)
    0.6931
    """
    if contingency is not None:
        return formulas.mutual_information(given_table(contingency, whole=False))
    return formulas.mutual_information(table_of(labels_true, labels_pred))


@documented
def normalized_mutual_info_score(
    labels_true: LabelsLike, labels_pred: LabelsLike, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over an average of the two entropies.

    Parameters
    ----------
    $labels_true
    $labels_pred
    $average_method

    Returns
    -------
    float
        From 0 to 1. Equal partitions score 1, even with one cluster or no rows.

    Examples
    --------
    >>> normalized_mutual_info_score([0, 0, 1, 1], [1, 1, 0, 0])
    1.0
    """
    check_choice("average_method", average_method, formulas.AVERAGES)
    table = table_of(labels_true, labels_pred)
    return formulas.normalized_mutual_information(table, average_method)


@documented
def adjusted_mutual_info_score(
    labels_true: LabelsLike, labels_pred: LabelsLike, *, average_method: str = "arithmetic"
) -> float:
    """NMI corrected for chance (Vinh, Epps and Bailey, 2010).

    Parameters
    ----------
    $labels_true
    $labels_pred
    $average_method

    Returns
    -------
    float
        About 0 at random, and at most 1. Unequal partitions score 0 if either is one cluster
        or all singletons.

    Examples
    --------
    >>> round(adjusted_mutual_info_score([0, 0, 1, 1], [0, 1, 0, 1]), 4)
    -0.5
    """
    check_choice("average_method", average_method, formulas.AVERAGES)
    table = table_of(labels_true, labels_pred)
    return formulas.adjusted_mutual_information(table, average_method)


@documented
def homogeneity_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """Mutual information over the entropy of the true labels.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From 0 to 1. It is 1 if no cluster mixes classes.

    Examples
    --------
    >>> homogeneity_score([0, 0, 1, 1], [0, 1, 2, 2])
    1.0
    """
    return formulas.homogeneity(table_of(labels_true, labels_pred))


@documented
def completeness_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """Mutual information over the entropy of the predicted labels.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From 0 to 1. It is 1 if no class is split.

    Examples
    --------
    >>> completeness_score([0, 1, 2, 2], [0, 0, 1, 1])
    1.0
    """
    return formulas.completeness(table_of(labels_true, labels_pred))


@documented
def v_measure_score(
    labels_true: LabelsLike, labels_pred: LabelsLike, *, beta: float = 1.0
) -> float:
    """The harmonic mean of homogeneity and completeness (Rosenberg and Hirschberg, 2007).

    Parameters
    ----------
    $labels_true
    $labels_pred
    $beta

    Returns
    -------
    float
        From 0 to 1. It is 0 if either part is.

    Examples
    --------
    >>> round(v_measure_score([0, 0, 1, 1], [0, 1, 2, 2]), 4)
    0.8
    """
    check_non_negative("beta", beta)
    return formulas.v_measure(table_of(labels_true, labels_pred), float(beta))


@documented
def homogeneity_completeness_v_measure(
    labels_true: LabelsLike, labels_pred: LabelsLike, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """Homogeneity, completeness and the V-measure, from one table.

    Parameters
    ----------
    $labels_true
    $labels_pred
    $beta

    Returns
    -------
    homogeneity, completeness, v_measure : float
        Each from 0 to 1.

    Examples
    --------
    >>> homogeneity_completeness_v_measure([0, 0, 0, 0], [0, 0, 1, 1])
    (1.0, 0.0, 0.0)
    """
    check_non_negative("beta", beta)
    table = table_of(labels_true, labels_pred)
    v_measure = formulas.v_measure(table, float(beta))
    return formulas.homogeneity(table), formulas.completeness(table), v_measure


@documented
def variation_of_information(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """Both entropies less twice the mutual information (Meila, 2003).

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        A distance in nats, from 0 for equal partitions up to log n.

    Examples
    --------
    >>> variation_of_information([0, 0, 1, 1], [1, 1, 0, 0])
    0.0
    """
    return formulas.variation_of_information(table_of(labels_true, labels_pred))


@documented
def rand_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """The share of pairs of rows on which the labelings agree (Rand, 1971).

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From 0 to 1. It is 1 with no pairs.

    Examples
    --------
    >>> round(rand_score([0, 0, 1, 2], [0, 0, 1, 1]), 4)
    0.8333
    """
    return formulas.rand(table_of(labels_true, labels_pred))


@documented
def adjusted_rand_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """The Rand index corrected for chance (Hubert and Arabie, 1985).

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From -0.5 to 1: about 0 at random, and 1 for equal partitions.

    Examples
    --------
    >>> adjusted_rand_score([0, 0, 1, 1], [0, 1, 0, 1])
    -0.5
    """
    return formulas.adjusted_rand(table_of(labels_true, labels_pred))


@documented
def fowlkes_mallows_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """The geometric mean of precision and recall over pairs (Fowlkes and Mallows, 1983).

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From 0 to 1. It is 0 if no pair is together in both labelings.

    Examples
    --------
    >>> fowlkes_mallows_score([0, 0, 1, 1], [1, 1, 0, 0])
    1.0
    """
    return formulas.fowlkes_mallows(table_of(labels_true, labels_pred))


@documented
def pair_jaccard_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """Pairs together in both labelings over pairs together in either.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From 0 to 1. Equal partitions score 1.

    Examples
    --------
    >>> pair_jaccard_score([0, 0, 1, 2], [0, 0, 1, 1])
    0.5
    """
    return formulas.pair_jaccard(table_of(labels_true, labels_pred))


@documented
def purity_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """The share of rows in their predicted cluster's commonest true class.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From 0 to 1. It is 1 with no rows.

    Examples
    --------
    >>> purity_score([0, 0, 1, 1], [0, 0, 0, 1])
    0.75
    """
    return formulas.purity(table_of(labels_true, labels_pred))


@documented
def clustering_accuracy_score(labels_true: LabelsLike, labels_pred: LabelsLike) -> float:
    """The share of rows that agree under the best one-to-one matching of labels.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    float
        From 0 to 1. It is 1 with no rows.

    Examples
    --------
    >>> clustering_accuracy_score([0, 0, 1, 1], [2, 2, 0, 1])
    0.75
    """
    return formulas.accuracy(table_of(labels_true, labels_pred))


@documented
def bcubed_precision_recall_f1(
    labels_true: LabelsLike, labels_pred: LabelsLike
) -> tuple[float, float, float]:
    """B-cubed (Bagga and Baldwin, 1998), in which every row counts the same.

    A row's precision is the share of its cluster that is in its class, and its recall the share of
    its class that is in its cluster.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    tuple of three floats
        Precision, recall and their harmonic mean, each from 0 to 1.

    Examples
    --------
    >>> bcubed_precision_recall_f1([0, 0, 1, 1], [0, 1, 2, 3])
    (1.0, 0.5, 0.6666666666666666)
    """
    return formulas.bcubed_precision_recall_f1(table_of(labels_true, labels_pred))


@documented
def pair_precision_recall_f1(
    labels_true: LabelsLike, labels_pred: LabelsLike
) -> tuple[float, float, float]:
    """How many of the pairs of rows that are put together belong together, and the reverse.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    tuple of three floats
        Precision, recall and their harmonic mean, each from 0 to 1. With no pair to count, a
        precision or a recall is 1.

    Examples
    --------
    >>> pair_precision_recall_f1([0, 0, 1, 1], [0, 1, 2, 3])
    (1.0, 0.0, 0.0)
    """
    return formulas.pair_precision_recall_f1(table_of(labels_true, labels_pred))
