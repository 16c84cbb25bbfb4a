"""A score against the number of clusters."""

from typing import Any

from fastclust._plot import canvas
from fastclust._types import Array

_TITLES = {
    "wk": "Wk",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "gap_diff": "gap(k) - gap(k+1) + se(k+1)",
}


def line(
    ax: Any, ks: Array, values: Array, pick: int | None, name: str, errors: Array | None = None
) -> Any:
    ax = canvas.axes(ax)
    ax.errorbar(
        ks, canvas.finite(values), errors, marker="o", markersize=4, capsize=3, color=canvas.INK
    )
    return _labelled(ax, pick, name)


def bars(ax: Any, ks: Array, values: Array, pick: int | None, name: str) -> Any:
    ax = canvas.axes(ax)
    ax.bar(ks[:-1], canvas.finite(values[:-1]), color=canvas.INK)
    ax.axhline(0, color="black", linewidth=0.8)
    return _labelled(ax, pick, name)


def _labelled(ax: Any, pick: int | None, name: str) -> Any:
    ax.set(xlabel="number of clusters, k", ylabel=_TITLES.get(name, name))
    ax.locator_params(axis="x", integer=True)
    if pick is not None:
        ax.axvline(pick, color=canvas.ACCENT, linestyle="--", label=f"picks k = {pick}")
        ax.legend()
    return ax
