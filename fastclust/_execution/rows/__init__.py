"""The rows of X, wherever they live.

Other packages see only `Rows`, and ask what it can do, never which kind it is.
"""

from fastclust._execution.rows.base import Block, Job, Rows, Work

__all__ = ["Block", "Job", "Rows", "Work"]
