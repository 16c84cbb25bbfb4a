"""Scores of a graph of neighbours.

api     the public functions
graph   a graph, found from X or given
search  every row's nearest others, under any metric
scores  purity, connectivity and modularity
"""
