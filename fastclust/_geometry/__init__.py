"""Scores of X and a labeling: silhouette, dispersion, Dunn and DBCV."""
