"""How many clusters: k-means, the gap statistic, the elbow, `select_k` and scorers."""
