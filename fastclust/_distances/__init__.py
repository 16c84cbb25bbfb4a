"""Distances between rows under any metric, for every score of X.

metrics      the names of the metrics, and their options
space        rows made ready for a metric, with the measure that goes with them
measures     distances between two blocks of rows, whole or summed by cluster
transforms   unit length and whitening, which make other metrics Euclidean
gower        a mixed table, scaled by its ranges
sphere       latitudes and longitudes as unit vectors
sparse       distances between sparse rows
precomputed  checks on a given matrix of distances
points       a space held in memory, for scores that search it
"""
