"""Benchmarks. `python -m bench` runs them and writes the report."""
