"""Scores of two labelings: one contingency table, and functions of it."""
