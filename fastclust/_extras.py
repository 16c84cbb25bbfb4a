"""Import what an optional extra provides."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import a module, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {error.name}, which the '{extra}' extra installs. "
            f'In the fastclust folder, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
