"""Where blocks of work run: on threads, over a stream of chunks, or on Dask.

Block edges depend on the input alone and results come back in block order, so the number of
threads cannot change a bit of any result.
"""
