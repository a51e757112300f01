"""Small pools that are rerolled again and again.

A scan after a push goes back over the dice before it, so each further push multiplies its work. Where a pushed pool is
pushed again and can fall in few ways, it is cheaper to count each of its faces, and to go on from those counts.
"""

import math
from collections.abc import Sequence

from probkit.engine.dice import nodes
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.steps import SOURCES, Die, Program, Step, comparing, pools_under

_MOST_FALLS = 1000  # those of 7d6 or 4d10; from there on, a scan does as well


def with_small_pools_listed(program: Program) -> Program:
    steps = program.steps
    pushes = [at for at, step in enumerate(steps) if step.kind == "pool" and _is_push(steps, step)]
    earlier = set(pools_under(steps, [arg for at in pushes for arg in steps[at].args]))
    to_list = {at: faces for at in pushes if at in earlier and (faces := _few_faces(steps, at))}
    if not to_list:
        return program
    builder, moved = Builder(), list[int]()
    for at, (kind, args, detail) in enumerate(steps):
        made = builder.add(kind, *(moved[arg] for arg in args), detail=detail)
        moved.append(_from_counts(builder, made, to_list[at]) if at in to_list else made)
    return builder.program([moved[output] for output in program.outputs])


def _is_push(steps: Sequence[Step], pool: Step) -> bool:
    return any(steps[arg].kind == "dice" and steps[steps[arg].args[1]].kind != "number" for arg in pool.args)


def _few_faces(steps: Sequence[Step], pool: int) -> list[int]:
    """The faces of a small pool of plain dice, and otherwise none. Its size is taken to be that of its first roll."""
    faces, dice = set[int](), 0
    for kind, args, die in (steps[at] for at in pools_under(steps, [pool])):
        if kind in SOURCES or kind == "one":
            if kind != "dice" or not isinstance(die, Die) or die.symbols or not isinstance(die.node, nodes.Faces):
                return []
            faces.update(die.node.faces)
            dice += steps[args[1]].detail if steps[args[1]].kind == "number" else 0
    return sorted(faces) if 0 < dice < _MOST_FALLS and math.comb(dice + len(faces) - 1, dice) <= _MOST_FALLS else []


def _from_counts(builder: Builder, pool: int, faces: Sequence[int]) -> int:
    shows = comparing("==")
    counts = [builder.add("count", builder.add("only", pool, builder.number(face), detail=shows)) for face in faces]
    dice = [
        builder.add("dice", builder.number(1), count, detail=Die(nodes.constant(face)))
        for face, count in zip(faces, counts, strict=True)
    ]
    return builder.add("pool", *dice)
