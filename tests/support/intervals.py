"""Simulated tables against exact ones."""


def columns_that_differ(exact, rolled, names, slack):
    """Those in which a figure is off by more than nearly five standard errors, and some ``slack`` for rare events."""

    def differs(name):
        width = rolled[f"{name}_high"].to_numpy() - rolled[f"{name}_low"].to_numpy()
        return not (abs(rolled[name].to_numpy() - exact[name].to_numpy()) <= 1.2 * width + slack).all()

    assert len(exact) == len(rolled)
    return list(filter(differs, names))
