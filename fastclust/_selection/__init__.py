"""How many clusters: `select_k`, the gap statistic, the elbow, and scorers for model search.

select        `select_k`, which takes one of the next two ways
automatic     by default: the verdict of the search
vote          with named methods or an estimator
search        whether there are clusters, of what shape, and how many
clusterers    what `estimator` may be
observations  the data as a clusterer gets it
gap, gap_rules, references, elbow   the published methods
result, summary, picture            what `select_k` returns
scorers, estimators                 scorers, and what they look for in an estimator
"""
