"""Scores of the distances between all pairs of rows, in O(n) memory.

walk     the distances, block by block
sums     the point-biserial correlation and McClain-Rao, from their sums
c_index  the C-index, from the sums of the least and the greatest
"""
