"""A measurement held against its goal."""

MISSED = "MISSED"


def at_most(check, value, goal, form="{:.3g}"):
    return _held(check, form.format(value), f"at most {form.format(goal)}", value <= goal)


def at_least(check, value, goal, form="{:.3g}"):
    return _held(check, form.format(value), f"at least {form.format(goal)}", value >= goal)


def _held(check, measured, goal, is_met):
    return {"check": check, "measured": measured, "goal": goal + f" {MISSED}" * (not is_met)}
