"""How far two columns of numbered values agree beyond chance, from 0 to 1."""

import numpy as np

from idres.base import sql


def _beyond(agreeing: float, chance: float) -> float:
    return (agreeing - chance) / (1 - chance) if chance < 1 else 0.0


def equal(x: sql.Ints, y: sql.Ints) -> float:
    """Cohen's kappa."""
    if not (x == y).any():
        return 0.0
    size = max(x.max(), y.max()) + 1
    chance = np.bincount(x, minlength=size) @ np.bincount(y, minlength=size) / len(x) ** 2
    return _beyond(float((x == y).mean()), float(chance))


def tells(x: sql.Ints, y: sql.Ints) -> float:
    """How well a person's `x` tells their `y`, judged by the other people with that `x`.

    A value that only one person has tells nothing, so a column of names does not seem to tell every other.
    """
    codes, of_code, with_code = np.unique(x, return_inverse=True, return_counts=True)
    if 2 * len(codes) > len(x):
        return 0.0
    _, of_pair, with_pair = np.unique(
        x * (y.max() + 1) + y, return_inverse=True, return_counts=True
    )
    others = with_code[of_code] - 1
    agreeing = ((with_pair[of_pair] - 1)[others > 0] / others[others > 0]).mean()
    chance = (np.bincount(y) ** 2).sum() / len(y) ** 2
    return _beyond(float(agreeing), float(chance))
