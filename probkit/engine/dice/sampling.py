"""Rolling real dice, many at a time.

Results stay in the narrowest signed integer type that holds them, so that a block of them fits the processor's cache.
"""

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array
from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.nodes import Changed, Explode, Faces, Keep, Known, Node, Planned, Product, Reroll, Sum

Generator = np.random.Generator
_AT_ONCE = 2**21  # dice of one pool


def roll(node: Node, size: int, rng: Generator) -> Array:
    match node:
        case Faces(range() as faces):
            if len(faces) == 1:
                return np.full(size, faces[0], _holding(abs(faces[0])))
            kind = _holding(max(-faces[0], faces[-1], len(faces)))
            values = uniform(len(faces), size, rng).astype(kind, copy=False)
            values += faces[0]
            return values
        case Faces(faces):
            return np.array(faces, _holding(max(-faces[0], faces[-1]))).take(uniform(len(faces), size, rng))
        case Changed(inner, change):
            return change(roll(inner, size, rng))
        case Reroll():
            return _rerolled(node, size, rng)
        case Explode():
            return _exploded(node, size, rng)
        case Sum(parts) | Product(parts):
            total = roll(parts[0], size, rng)
            for part in parts[1:]:
                more = roll(part, size, rng)
                if isinstance(node, Sum):
                    total = np.add(total, more, dtype=_holding(_reach(total) + _reach(more)))
                else:
                    total = np.multiply(total, more, dtype=_holding(max(_reach(total), 1) * max(_reach(more), 1)))
            return total
        case Keep():
            return _kept(node, size, rng)
        case Planned(formula):
            return formula.roll(size, rng)
        case Known():
            raise InputError("a distribution has no dice to roll. Use the dice it came from.")


def uniform(sides: int, size: int, rng: Generator) -> Array:
    """Numbers from 0 to sides - 1, four or eight from each random word. Those that would bias it are drawn again."""
    if sides > 1024:
        return rng.integers(sides, size=size, dtype=np.int32)
    width = 1 if sides <= 64 and 256 % sides <= 4 else 2
    words = rng.bit_generator.random_raw(-(-size * width // 8)).view(f"u{width}")[:size]
    words //= 256**width // sides
    values: Array = words.view(f"i{width}")
    if 256**width % sides:
        spare = (values >= sides).nonzero()[0]
        if len(spare):
            values[spare] = uniform(sides, len(spare), rng)
    return values


def sorted_lines(lines: Array) -> Array:
    """Each column from high to low."""
    if len(lines) > 24:
        return np.sort(lines.astype(np.result_type(lines, np.int16)), axis=0)[::-1]
    for sweep in range(len(lines)):  # an odd-even sorting network: whole lines at a time
        upper = lines[sweep % 2 : -1 : 2]
        lower = lines[sweep % 2 + 1 :: 2]
        higher = np.maximum(upper, lower)
        np.minimum(upper, lower, out=lower)
        upper[:] = higher
    return lines


def _holding(reach: int) -> np.dtype[np.signedinteger]:
    """The narrowest type that holds -reach to reach."""
    limits.VALUE.check(reach // 1000, "Use smaller numbers.")
    return np.min_scalar_type(-reach - 1)


def _reach(values: Array) -> int:
    return max(-int(values.min()), int(values.max()))


def _rerolled(node: Reroll, size: int, rng: Generator) -> Array:
    values = roll(node.die, size, rng)
    again = matches(node.on, values).nonzero()[0]
    while len(again):
        fresh = roll(node.die, len(again), rng)
        values = values.astype(np.result_type(values, fresh), copy=False)
        values[again] = fresh
        if node.once:
            break
        again = again[matches(node.on, fresh)]
    return values


def _exploded(node: Explode, size: int, rng: Generator) -> Array:
    """Roll again only the dice that exploded, then add the rounds up from the last."""
    rounds: list[tuple[Array, Array]] = []
    while True:
        faces = roll(node.die, size, rng)
        total = changed(node.each, faces)
        again = matches(node.on, faces).nonzero()[0]
        if not len(again) or len(rounds) == node.times:
            break
        rounds.append((total, again))
        size = len(again)
    for scores, again in reversed(rounds):
        kind = _holding(_reach(scores) + _reach(total) + node.penalty)
        extra = total.astype(kind, copy=False)
        total = scores.astype(kind, copy=False)
        extra += total.take(again)
        total[again] = extra - node.penalty if node.penalty else extra
    return total


def _kept(node: Keep, size: int, rng: Generator) -> Array:
    if size > 1 and node.count * size > _AT_ONCE:
        return np.concatenate([_kept(node, half, rng) for half in (size // 2, size - size // 2)])
    blocks = [roll(part, count * size, rng).reshape(count, size) for part, count in node.parts]
    lines = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    if node.keep == 1 and node.skip in (0, node.count - 1):
        return changed(node.each, lines.min(axis=0) if node.skip else lines.max(axis=0))
    if node.keep < node.count:
        lines = sorted_lines(lines)[node.skip : node.skip + node.keep]
    lines = changed(node.each, lines)
    return np.asarray(lines.sum(axis=0, dtype=_holding(_reach(lines) * node.keep)))
