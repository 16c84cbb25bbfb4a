"""The search that `select_k` runs by default. docs/choosing-k.md gives its reasoning.

coordinates  X under any metric as Euclidean rows, and their principal components
ties         spreads the values of integer columns within their steps
sample       the rows that are searched, with their neighbours and without the strays
compact      k-means for any k
valleys      whether density falls between two k-means clusters
modes        connected clusters: the modes of the density on the neighbour graph
columns      clusters that one column shows by itself
population   whether overlapping rows can be one population at all
verdict      weighs all of that
survey       runs all of that
labels       extends clusterings of the sample to every row
"""
