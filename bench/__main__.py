"""Run the benchmarks and write the report. With --full, the Markdown is docs/benchmarks.md."""

import json
import os
import subprocess
import sys
from pathlib import Path

from bench import fields, report, scale, system


def main(full):
    root = Path(__file__).parents[1]
    folder = root / "build" / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    results = folder / "results.json"
    options = ["-q", "--benchmark-quiet", f"--benchmark-json={results}"]
    environment = os.environ | {"BENCH_FULL": "1" * full}
    subprocess.run(
        [sys.executable, "-m", "pytest", root / "bench", *options], env=environment, check=True
    )
    tables = {"Start-up and Ctrl-C": system.start_up() + system.interruption()}
    if full:
        tables["Beside faiss, scib-metrics and R"] = fields.times()
        tables["At scale"] = list(scale.records())
    tables["Share of the machine's limits"] = system.limits()
    (folder / "tables.json").write_text(json.dumps(tables))
    markdown = root / "docs" / "benchmarks.md" if full else folder / "report.md"
    command = "make bench-full" if full else "make bench"
    report.write(results, tables, system.machine(), command, folder / "report.html", markdown)
    print(f"Wrote {markdown}.")


if __name__ == "__main__":
    main("--full" in sys.argv)
