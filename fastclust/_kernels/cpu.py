"""The CPU that kernels are compiled for."""

import numba
from llvmlite import binding


def setting(name: str) -> object:
    """The value of Numba's documented variable NUMBA_<name>, or None."""
    return getattr(numba.config, name, None)


def _features() -> list[str]:
    if setting("CPU_FEATURES") is not None:
        return str(setting("CPU_FEATURES")).split(",")
    try:
        features = binding.get_host_cpu_features().flatten().split(",")
    except RuntimeError:  # LLVM does not know this host
        return []
    return [name for name in features if setting("ENABLE_AVX") or not name.startswith("+avx")]


NAME = setting("CPU_NAME") or binding.get_host_cpu_name()
FEATURES = _features()
REGISTER_BYTES = 64 if "+avx512f" in FEATURES else 32 if "+avx" in FEATURES else 16
