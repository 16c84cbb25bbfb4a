"""Many scores for many labelings: the table of scores, `evaluate` and `compare`."""
