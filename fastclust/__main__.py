"""The entry point of the command line."""

import atexit
import gc
import sys
from typing import Any

from fastclust._extras import require


class _NoPandas:
    """An import hook that hides pandas."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _start_arrow_without_pandas() -> None:
    """Arrow's first array imports pandas if it can, which takes longer than most commands."""
    hook: Any = _NoPandas()
    sys.meta_path.insert(0, hook)
    try:
        require("pyarrow", "cli").array([])
    finally:
        sys.meta_path.remove(hook)


def main() -> None:
    # Imports make many objects and no garbage, so searching them for it is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        _start_arrow_without_pandas()
        app = require("fastclust._cli.app", "cli")
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error}")
    sys.exit(app.run(sys.argv[1:]))


if __name__ == "__main__":
    main()
