import tracemalloc


def peak_bytes(call, warm_up=None):
    """What the call allocates at most, once its kernels are compiled."""
    (warm_up or call)()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
