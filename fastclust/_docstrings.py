"""Entries that several public docstrings share. A line `$name` stands for one."""

import re
import textwrap

_ENTRIES = {
    "X": """
        X : array-like, dataframe, sparse matrix or Dask collection of shape (n_rows, n_columns)
            Finite numbers, with a row for each sample. It is never modified.
        """,
    "X_or_distances": """
        X : array-like, dataframe, sparse matrix or Dask collection of shape (n_rows, n_columns)
            Finite numbers, with a row for each sample. Under ``metric="precomputed"``, a square
            matrix of distances or a condensed vector, as from SciPy's ``pdist``.
        """,
    "labels": """
        labels : array-like of shape (n_rows,)
            Each row's cluster: numbers, text, dates or categoricals, with none missing.
        """,
    "labels_true": """
        labels_true : array-like of shape (n_rows,)
            Each row's class: numbers, text, dates or categoricals, with none missing.
        """,
    "labels_pred": """
        labels_pred : array-like of shape (n_rows,)
            Each row's cluster. It is paired with `labels_true` by position.
        """,
    "labelings": """
        labelings : array-like, list, dict or dataframe
            One labeling or many. Each item of a list or dict is a labeling, as is each column
            of a dataframe or 2-D array.
        """,
    "graph": """
        graph : sparse matrix or array-like of shape (n_rows, n_rows)
            Its stored entries are the edges. A symmetric one, such as scanpy's connectivities,
            holds their weights. Any other, such as the result of `neighbors`, lists each row's
            neighbours, and its values are not used.
        """,
    "metric": """
        metric : str or callable, default="euclidean"
            Any that scikit-learn's ``pairwise_distances`` takes, "precomputed" included, or
            "gower" for a table of numbers, categories and missing values.
        """,
    "metric_keywords": """
        **kwds
            Options of the metric, such as `p` for "minkowski". `n_jobs` limits the threads.
        """,
    "sample_weight": """
        sample_weight : array-like of shape (n_rows,), optional
            Each row's frequency, from 0 to 1e50. Whole weights equal repeated rows.
        """,
    "noise": """
        noise : label, collection of labels or None, default=-1
            The labels of rows that are in no cluster, as numbers or as their text. Such rows
            are left out of scores of X, and may hold NaN. None makes every label a cluster.
        """,
    "n_features": """
        n_features : int, optional
            The dimension in DBCV's core distance. By default it is the number of columns of X,
            or the number of dimensions that precomputed Euclidean distances span. Other
            precomputed distances need it.
        """,
    "tol": """
        tol : float, optional
            Allows an estimate of the silhouette, whose 95% interval has at most this
            half-width. By default it is exact.
        """,
    "max_seconds": """
        max_seconds : float, optional
            Refuse at once, with ValueError, any score that is expected to take one core longer.
        """,
    "random_state": """
        random_state : int, RandomState or Generator, optional
            Seeds every random choice. By default they come from NumPy's global state.
        """,
    "n_jobs": """
        n_jobs : int, optional
            Threads to use, counted as in scikit-learn. By default, every allowed core. It
            changes no bit of the result.
        """,
    "progress": """
        progress : bool, default=False
            Whether to show a bar for each slow stage.
        """,
    "average_method": """
        average_method : {"arithmetic", "geometric", "min", "max"}, default="arithmetic"
            How the two entropies are averaged.
        """,
    "beta": """
        beta : float, default=1.0
            Above 1 it favours completeness, and below 1 homogeneity.
        """,
    "n_init": """
        n_init : int, optional
            Starts of the built-in k-means for each k. It cannot be given with `estimator`.
        """,
    "ax": """
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        """,
    "colors": """
        colors : list, dict or str, optional
            A colour for each cluster, in the plot's order or by name, or the name of a colormap.
        """,
    "colormap": """
        colors : str or Colormap, default="Blues"
            The colormap.
        """,
    "axes": """
        matplotlib.axes.Axes
            Those that were drawn on. Plots need the ``plot`` extra.
        """,
}


def _entry(found: re.Match[str]) -> str:
    indent, name = found.groups()
    return textwrap.indent(textwrap.dedent(_ENTRIES[name]).strip(), indent)


def documented[T](function: T) -> T:
    """Fill in the shared entries of a docstring."""
    if function.__doc__:  # python -OO drops them
        function.__doc__ = re.sub(r"(?m)^( *)\$(\w+)$", _entry, function.__doc__)
    return function
