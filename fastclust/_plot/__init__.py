"""Draws arrays on matplotlib Axes. It computes no score, and never calls `show`."""
