"""The silhouette. Each strategy supplies summed distances from rows to clusters.

api           the public functions
result        what `silhouette` returns
batches       the silhouette of batches within clusters
planner       takes the cheapest plan that any strategy offers
plan          what a strategy is asked for, and what it offers
strategies    a file for each way to get the sums
widths        from sums to widths
all_pairs     sums over every pair of two sets of rows, in O(n) memory
cluster_sums  sums from chosen rows to chosen clusters
bounds        bounds on the mean distance from a row to a cluster
chosen_rows   the widths of some rows
coresets      weighted rows that stand for each cluster
proxies       a cheap guess at every row's width
sampling      corrects the guesses from a sample, and gives intervals
"""
