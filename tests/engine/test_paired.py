"""Many rows take short cuts that a few rows do not. Both must give each row the same result."""

import numpy as np
import pytest

from probkit.engine.dice.nodes import Faces
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.paired import PairedSampler, streamlined
from probkit.engine.programs.steps import Die

ROWS = 12_000
BONUS = [-3, 120, 0, 7, 5]


def blow(also_read):
    """On a 20: a d6 or, for member 0, a d8. Then the member's bonus, but at least 1, and all of it halved."""
    builder = Builder()
    one = builder.number(1)
    member = builder.add("input", detail="member")
    attack = builder.add("roll", one, detail=Die(Faces(range(1, 21))))
    is_critical = builder.add("==", attack, builder.number(20))
    is_first = builder.add("==", member, builder.number(0))
    small, large = (builder.add("roll", one, detail=Die(Faces(range(1, sides + 1)))) for sides in (6, 8))
    damage = builder.add("if", is_first, large, small)
    total = builder.add("+", builder.add("if", is_critical, damage, builder.number(0)), builder.lookup(member, BONUS))
    halved = builder.add("//", builder.add("max", total, one), builder.number(2))
    return streamlined(builder.program([halved, attack, *([damage] if also_read else [])]))


def rolled(program, keys, members):
    [(_, results)] = PairedSampler(program, None, keys).run({"member": members}, len(keys))
    return np.array(results, np.int64)


@pytest.mark.parametrize("also_read", [False, True])
def test_a_row_rolls_the_same_among_few_and_among_many(also_read):
    rng = np.random.default_rng(1)
    keys = rng.integers(2**32, size=ROWS, dtype=np.uint32)
    members = rng.integers(len(BONUS), size=ROWS, dtype=np.int8)
    batches = zip(np.split(keys, 120), np.split(members, 120), strict=True)
    _, attack, damage = np.hstack([rolled(blow(also_read=True), *batch) for batch in batches])
    expected = np.maximum((attack == 20) * damage + np.take(BONUS, members), 1) // 2
    assert set(damage[members == 0]) == set(range(1, 9))
    assert (rolled(blow(also_read), keys, members) == [expected, attack, damage][: 2 + also_read]).all()
