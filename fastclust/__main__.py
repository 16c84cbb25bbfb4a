"""The entry point of the command line."""

import sys

from fastclust._extras import require


def main() -> None:
    try:
        app = require("fastclust._cli.app", "cli")
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error}")
    sys.exit(app.run(sys.argv[1:]))


if __name__ == "__main__":
    main()
