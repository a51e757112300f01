"""Small random encounters, each written twice: in formulas, and in Python for ``model_encounters``."""

import random
from types import SimpleNamespace

DEFINE = "wound(victim, points) = max(victim.hp - points, 0)"
DAMAGE = [(1, 1), ("d2", lambda d: d(2)), ("d3 - 1", lambda d: d(3) - 1), ("2d2kh1", lambda d: max(d(2), d(2)))]
OUT = [
    ("me.hp <= 0", "me.hp <= 0"),
    ("me.hp <= 0 or me.mark >= 2", "me.hp <= 0 or me.mark >= 2"),
    ("me.hp + me.speed <= clock", "me.hp + me.speed <= shared.clock"),
    (
        'me.hp <= 0 or (me.kind == "beast" and this_round == 2)',
        'me.hp <= 0 or (me.kind == "beast" and this_round == 2)',
    ),
]
HP = [("me.health", "me.health"), ("me.health + clock", "me.health + shared.clock")]
MARK = [
    (0, "0"),
    ("me.speed == 1", "int(me.speed == 1)"),
    ('if me.name == "Ann" then d2 - 1 else 0', 'd(2) - 1 if me.name == "Ann" else 0'),
]
CLOCK = [(0, "0"), ("d2 - 1", "d(2) - 1"), ("surge + surge - 2 > 0", "int(surge() == 2)")]
INITIATIVE = [
    ("me.speed", "me.speed"),
    ("-me.hp", "-me.hp"),
    ('if me.side == "party" then surge - 1 else me.speed', 'surge() - 1 if me.side == "party" else me.speed'),
]
WHEN = [
    ("me.mark == 0", "me.mark == 0"),
    ('me.side == "party"', 'me.side == "party"'),
    ("count(enemies) >= count(allies)", "len(enemies()) >= len(allies())"),
    ("this_round > 1", "this_round > 1"),
    ("me.hp == highest(allies.hp)", "me.hp == max(one.hp for one in allies())"),
    ("count(others.hp >= me.hp) + count(fallen) > 0", "sum(one.hp >= me.hp for one in others()) + len(fallen()) > 0"),
]
WHERE = [
    ("target.hp >= me.hp", "target.hp >= me.hp"),
    ('target.kind != "beast"', 'target.kind != "beast"'),
    ("target != me and target.mark < 2", "target is not me and target.mark < 2"),
    ("count(party.hp > target.hp) == 0", "not any(one.hp > target.hp for one in party())"),
]
SCORE = [
    ("target.hp", "target.hp"),
    ("target.speed", "target.speed"),
    ("abs(target.hp - me.hp)", "abs(target.hp - me.hp)"),
]
ON_ME = [
    ("me.mark = 1 - min(me.mark, 1)", "me.mark = 1 - min(me.mark, 1)"),
    ("if me.hp <= 0 and d2 == 2 then me.hp = 1", "if me.hp <= 0 and d(2) == 2: me.hp = 1"),
    ("if surge == 2 then me.mark = min(me.mark + 1, 2)", "if surge() == 2: me.mark = min(me.mark + 1, 2)"),
    ("me[me.weak] = max(me[me.weak] - 1, 0)", "setattr(me, me.weak, max(getattr(me, me.weak) - 1, 0))"),
    ("clock = (clock + count(fallen)) % 3", "shared.clock = (shared.clock + len(fallen())) % 3"),
    (
        "me.hp = max(me.hp - me.mark, 0); clock = min(count(allies), 1)",
        "me.hp = max(me.hp - me.mark, 0); shared.clock = min(len(allies()), 1)",
    ),
]
ON_TARGET = [
    ("target.hp = wound(target, me.damage)", "target.hp = max(target.hp - me.damage, 0)"),
    ("target.hp = wound(target, surge)", "target.hp = max(target.hp - surge(), 0)"),
    (
        "target.hp = min(target.hp + 1, target.health); me.mark = me.hp % 2",
        "target.hp = min(target.hp + 1, target.health); me.mark = me.hp % 2",
    ),
    (
        "if d2 == 1 then (me.hp = wound(me, 1); target.mark = target.hp % 2) else target.hp = 0",
        "if d(2) == 1: me.hp = max(me.hp - 1, 0); target.mark = target.hp % 2\nelse: target.hp = 0",
    ),
    (
        "target.hp = wound(target, 1); me.mark = (count(enemies) + lowest(party.hp)) % 2",
        "target.hp = max(target.hp - 1, 0); me.mark = (len(enemies()) + min([one.hp for one in party()] or [0])) % 2",
    ),
    (
        "for blow in 1..me.speed + 1 do if count(enemies) > 0 then target.hp = wound(target, d2 - 1)",
        "for _ in range(me.speed + 1):\n  if enemies(): target.hp = max(target.hp - (d(2) - 1), 0)",
    ),
]
# Lines for before, and for do and times, which read their names.
HANDED_ON = [
    (
        ("fire = 2d2", "fire = d(2) + d(2)"),
        (
            "target.hp = wound(target, if target.speed > 0 then fire // 2 else fire)",
            "target.hp = max(target.hp - (fire // 2 if target.speed > 0 else fire), 0)",
        ),
        ("fire - 2", "fire - 2"),
    ),
    (
        ("dice = 2d2", "dice = [d(2), d(2)]"),
        (
            "target.hp = wound(target, count(dice > target.speed))",
            "target.hp = max(target.hp - sum(die > target.speed for die in dice), 0)",
        ),
        ("count(dice == 2)", "dice.count(2)"),
    ),
    (
        (
            "had = me.hp; me.hp = me.hp - 1; pick = if d2 == 1 then folk.Ann else folk.Bo",
            "had = me.hp; me.hp -= 1; pick = d(2)",
        ),
        (
            "target.hp = wound(target, if pick == folk.Ann then had else 0)",
            "target.hp = max(target.hp - (had if pick == 1 else 0), 0)",
        ),
        ("had", "had"),
    ),
]
TIMES = [(2, "2"), ("me.speed", "me.speed"), ("surge", "surge()")]
STEP = [
    ("clock = min(clock + d2 - 1, 2)", "shared.clock = min(shared.clock + d(2) - 1, 2)"),
    ("clock = (count(party) + surge - surge) % 2", "shared.clock = len(party()) % 2"),
]
UNTIL = [("clock >= 2", "shared.clock >= 2"), ("total(party.mark) >= 2", "sum(one.mark for one in party()) >= 2")]
GOAL = [("count(party) > 0", "len(party()) > 0"), ("clock + this_round < 4", "shared.clock + this_round < 4")]
REST = [
    ("me.hp = me.hp + d2", "me.hp += d(2)"),
    ("me.hp = count(party); clock = 0", "me.hp = len(party()); shared.clock = 0"),
]
SHOW = {"left": ("total(party.hp)", "sum(one.hp for one in party())"), "calm": ("clock == 0", "shared.clock == 0")}


def random_game(seed):
    """A game whose encounter ``last`` is the one to ask for, and the same encounter for the model."""
    rng = random.Random(seed)
    data, rows = {}, {}
    for name in ("Ann", "Bo", "Cat", "Dog"):
        damage = rng.choice(DAMAGE)
        fields = {"health": rng.randint(1, 3), "speed": rng.randint(0, 2)}
        fields |= {"kind": rng.choice(["human", "beast"]), "weak": rng.choice(["hp", "mark"])}
        data[name] = fields | {"damage": damage[0]}
        rows[name] = fields | {"damage": damage[1]}
    party = rng.choice([{"Ann": 1}, {"Ann": 1, "Bo": 1}, {"Ann": 1, "Bo": 1}, {"Bo": 2, "Ann": 0}])
    first, model = _encounter(rng, party, rows)
    encounters = {"last": first}
    if rng.random() < 0.3:
        last, later = _encounter(rng, party, rows)
        rest = rng.choice(REST)
        taken = {key for key in first if key not in last or (key in ("out", "actions", "show") and rng.random() < 0.5)}
        vars(later).update({key: getattr(model, key) for key in taken}, after=model, rest=rest[1])
        own = {key: value for key, value in last.items() if key not in taken}
        encounters = {"first": first, "last": own | {"like": "first", "after": "first", "rest": rest[0]}}
        model = later
    return {"define": DEFINE, "rules": {"surge": "d2"}, "data": {"folk": data}, "encounters": encounters}, model


def _split(pairs):
    """From pairs by key, which may be None: the keys in formulas, and those in Python."""
    written = {key: pair[0] for key, pair in pairs.items() if pair}
    return written, {key: pair and pair[1] for key, pair in pairs.items()}


def _encounter(rng, party, rows):
    def maybe(options, share=0.35):
        return rng.choice(options) if rng.random() < share else None

    others = rng.choice(
        [
            {"foes": {"Cat": 2}},
            {"foes": {"Cat": 1, "Ann": 1}},
            {"foes": {"Dog": 1}},
            {"foes": {"Cat": 1}, "wild": {"Dog": 1}},
            {},
        ]
    )
    sides = {"party": party, **others}
    actions = [_action(rng, maybe) for _ in range(rng.randint(1, 3))]
    written, model = _split(
        {
            "out": maybe(OUT, 0.95),
            "initiative": maybe(INITIATIVE, 0.6),
            "turn_start": maybe(ON_ME),
            "turn_end": maybe(ON_ME),
            "step": maybe(STEP),
            "until": maybe(UNTIL),
            "goal": maybe(GOAL),
            "rounds": (rng.choice([1, 2, 3, 3]),) * 2,
            "start": _split({"hp": rng.choice(HP), "mark": rng.choice(MARK)}),
            "shared": _split({"clock": rng.choice(CLOCK)}),
            "show": _split(SHOW),
            "actions": ({f"action {at}": own for at, (own, _) in enumerate(actions)}, [own for _, own in actions]),
        }
    )
    members = [(side, name) for side, own in sides.items() for name, copies in own.items() for _ in range(copies)]
    return written | {"sides": sides}, SimpleNamespace(
        **model, sides=list(sides), members=members, rows=rows, after=None, rest=None
    )


def _action(rng, maybe):
    among = rng.choice(["enemies", "enemies", "enemies", "allies", "others", "fallen", None])
    way = rng.choice(["lowest", "highest", "every", "at random"]) if among else None
    before, do, times = maybe(HANDED_ON if among else [None]) or (
        maybe(ON_ME),
        rng.choice(ON_TARGET if among else ON_ME),
        rng.choice(TIMES),
    )
    target, aim = _split(
        {
            "among": among and (among, among),
            "where": among and maybe(WHERE),
            **{key: rng.choice(SCORE) if way == key else None for key in ("lowest", "highest")},
            "every": (True, True) if way == "every" else None,
        }
    )
    times = None if way == "every" else maybe([times])
    written, model = _split(
        {"when": maybe(WHEN), "free": maybe([(True, True)]), "before": before, "times": times, "do": do}
    )
    return written | ({"target": target} if among else {}), SimpleNamespace(**model, **aim)
