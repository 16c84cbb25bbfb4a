"""The silhouette. Each strategy supplies summed distances from rows to clusters.

api          the public functions
planning     picks a strategy for the metric and the data
spaces       resolves a metric: transforms the rows, and picks what measures them
summers      distances between two blocks of rows, summed by cluster
sweep        every pair once
shared       every pair once, for many labelings
bounds       bounds on the mean distance from a row to a cluster
pruned       only the pairs that those bounds cannot rule out
closed_form  squared Euclidean, cosine and correlation, from cluster moments
columns      Manhattan, from sorted columns
precomputed  a given distance matrix
estimate     a sample of rows, with an interval
widths       the formula that turns sums into silhouettes
"""
