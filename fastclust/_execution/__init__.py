"""Where blocks of work run: on threads, over a stream of chunks, or on Dask.

Block edges depend on the input alone and results come back in block order, so the number of
threads cannot change a bit of any result.

costs     what each kind of work is expected to take
threads   the kept threads, progress bars and Ctrl-C
limits    how many threads the user allows
blas      NumPy's linear algebra, on one thread
dask      tasks and chunks of Dask collections
shuffles  Dask collections whose rows come in another order each time
rows      X, wherever it lives
"""
