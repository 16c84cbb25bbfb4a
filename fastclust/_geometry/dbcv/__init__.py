"""Density-based clustering validation (Moulavi et al., 2014).

score  the formula, and the order of the rows that breaks its ties
cores  each row's core distance within its cluster
trees  each cluster's minimum spanning tree under mutual reach
"""
