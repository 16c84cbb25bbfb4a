"""Scores of X and a labeling, a file or a folder for each, and the moments that they share."""
