"""An encounter in plain Python, one member and one die at a time. It shares no code with probkit.

Its rules come as Python text. They see ``me``, ``target``, ``shared``, ``this_round``, ``d(sides)``, the rule
``surge()``, and functions that list the members of a group, such as ``party()`` and ``enemies()``.
"""

import functools
from collections import defaultdict
from types import SimpleNamespace

_compiled = functools.cache(lambda text, mode: compile(text, text, mode))


def every_way(play):
    """Each result of ``play(d)`` with its chance. It is played again for each way that its dice can fall."""
    waiting = [()]
    while waiting:
        known = waiting.pop()
        fallen = []

        def d(sides, known=known, fallen=fallen):
            if len(fallen) >= len(known):
                waiting.extend((*(face for face, _ in fallen), other) for other in range(2, sides + 1))
            fallen.append((known[len(fallen)] if len(fallen) < len(known) else 1, sides))
            return fallen[-1][0]

        result = play(d)
        chance = 1
        for _, sides in fallen:
            chance /= sides
        yield result, chance


class Member:
    def __init__(self, table, side, name, state):
        vars(self).update(state, _table=table, _fields=table.rules.rows[name], side=side, name=name)

    def __getattr__(self, name):
        value = self._fields[name]
        return value(self._table.d) if callable(value) else value


class Table:
    """The members and the shared state, thawed from a frozen state."""

    def __init__(self, rules, frozen, d, this_round=1):
        self.rules = rules
        self.d = d
        self.this_round = this_round
        own, shared, self.order, self.over, self.barred = frozen
        self.members = [Member(self, *pair, dict(state)) for pair, state in zip(rules.members, own, strict=True)]
        self.shared = SimpleNamespace(**dict(shared))
        self.new_rolls()

    def frozen(self):
        own = tuple(tuple((name, getattr(one, name)) for name in self.rules.start) for one in self.members)
        return own, tuple(sorted(vars(self.shared).items())), self.order, self.over, self.barred

    def new_rolls(self):
        self.surge = functools.cache(lambda: self.d(2))

    def is_in(self, member):
        return not (self.rules.out and self.value(self.rules.out, member))

    def group(self, word, me=None):
        if word == "fallen":
            return [one for one in self.members if one.side == me.side and not self.is_in(one)]
        belongs = {
            "enemies": lambda one: one.side != me.side,
            "allies": lambda one: one.side == me.side,
            "others": lambda one: one.side == me.side and one is not me,
        }.get(word, lambda one: one.side == word)
        return [one for one in self.members if belongs(one) and self.is_in(one)]

    def names(self, me, target):
        words = ("enemies", "allies", "others", "fallen", *self.rules.sides)
        groups = {word: functools.partial(self.group, word, me) for word in words}
        return {"me": me, "target": target, "shared": self.shared, "d": self.d, "surge": self.surge} | groups

    def value(self, text, me=None, target=None, given=None):
        return eval(_compiled(text, "eval"), {**(given or {}), **self.names(me, target), "this_round": self.this_round})

    def run(self, text, me=None, target=None, given=None):
        names = {**(given or {}), **self.names(me, target), "this_round": self.this_round}
        exec(_compiled(text or "", "exec"), names)
        return names

    def test_the_end(self):
        first, *others = (self.group(side) for side in self.rules.sides)
        ended = not first or (others and not any(others)) or (self.rules.until and self.value(self.rules.until))
        self.over = bool(self.over or ended)

    def is_won(self):
        first, *others = (self.group(side) for side in self.rules.sides)
        return not self.barred and bool(self.value(self.rules.goal) if self.rules.goal else first and not any(others))

    def turn(self, place):
        me = self.members[self.order[place]]
        self.run(self.rules.turn_start, me)
        for action in self.rules.actions:
            if not self.is_in(me):
                break
            if self.value(action.when or "True", me) and (not action.among or self.targets(action, me)):
                self.act(action, me)
                if not action.free:
                    break
        self.run(self.rules.turn_end, me)
        self.test_the_end()

    def targets(self, action, me):
        return [one for one in self.group(action.among, me) if self.value(action.where or "True", me, one)]

    def act(self, action, me):
        given = self.run(action.before, me)
        if action.every:
            for target in self.targets(action, me):
                self.run(action.do, me, target, given)
            return
        for _ in range(self.value(action.times or "1", me, None, given)):
            targets = self.targets(action, me) if action.among else [None]
            if not targets or not self.is_in(me):
                break
            if action.lowest:
                target = min(targets, key=lambda one: self.value(action.lowest, me, one))
            elif action.highest:
                target = max(targets, key=lambda one: self.value(action.highest, me, one))
            else:
                target = targets[self.d(len(targets)) - 1]
            self.run(action.do, me, target, given)

    def step(self):
        self.run(self.rules.step)
        self.test_the_end()


def _after(rules, states, change, this_round=1):
    """The chances of the states after ``change(table)``, which leaves an encounter that is over as it is."""
    changed = defaultdict(float)

    def play(frozen, d):
        table = Table(rules, frozen, d, this_round)
        if not table.over:
            change(table)
        return table.frozen()

    for frozen, chance in states.items():
        for result, share in every_way(functools.partial(play, frozen)):
            changed[result] += chance * share
    return changed


def _beginning(rules):
    def begin(table, earlier):
        for name, first in rules.shared.items():
            carried = earlier and name in rules.after.shared
            setattr(table.shared, name, getattr(earlier.shared, name) if carried else table.value(first))

    def start(table, position, earlier):
        member = table.members[position]
        fields = Member(table, member.side, member.name, {})
        vars(member).update({name: table.value(first, fields) for name, first in rules.start.items()})
        if earlier and member.side == rules.sides[0]:
            carried = [name for name in rules.start if name in rules.after.start]
            vars(member).update({name: getattr(earlier.members[position], name) for name in carried})

    def roll_initiative(table, position):
        table.order += (table.value(rules.initiative, table.members[position]) if rules.initiative else 0,)

    def sort(table):
        table.order = tuple(sorted(everyone, key=lambda position: -table.order[position]))

    everyone = range(len(rules.members))
    blank = (tuple(tuple((name, 0) for name in rules.start) for _ in everyone), (), (), False, False)
    states = defaultdict(float)
    for earlier, chance in ends(rules.after) if rules.after else [(None, 1)]:
        own = _after(rules, {blank: chance}, functools.partial(begin, earlier=earlier))
        for position in everyone:
            own = _after(rules, own, functools.partial(start, position=position, earlier=earlier))
        barred = bool(earlier) and not earlier.is_won()
        for frozen, share in own.items():
            states[*frozen[:3], barred, barred] += share
    for position in (position for position in everyone if rules.members[position][0] == rules.sides[0]):
        states = _after(rules, states, lambda table, at=position: table.run(rules.rest, table.members[at]))
    states = _after(rules, states, Table.test_the_end)
    for position in everyone:
        states = _after(rules, states, functools.partial(roll_initiative, position=position))
    return _after(rules, states, sort)


def ends(rules):
    """Each last state as a ``Table`` that knows the ``rounds`` begun, with its chance."""
    states = _beginning(rules)
    played = 0
    while sum(states.values()) > 1e-14:
        for frozen in [frozen for frozen in states if frozen[3] or played == rules.rounds]:
            table = Table(rules, frozen, None, max(played, 1))
            table.rounds = played
            yield table, states.pop(frozen)
        played += 1
        for place in range(len(rules.members)):
            states = _after(rules, states, functools.partial(Table.turn, place=place), played)
        states = _after(rules, states, Table.step, played)


def figures(rules):
    """The plain row; each figure by (side, member, column); and each by (round, column)."""
    plain, by_member, by_round = (defaultdict(float) for _ in range(3))
    for table, chance in ends(rules):
        out = [not table.is_in(one) for one in table.members if one.side == rules.sides[0]]
        row = {"win": table.is_won(), "wiped_out": all(out), "any_out": any(out), "mean_rounds": table.rounds}
        for name, value in (row | {name: table.value(text) for name, text in rules.show.items()}).items():
            plain[name] += chance * value
        for one in table.members:
            own = {"out": not table.is_in(one), **{f"mean_{name}": getattr(one, name) for name in rules.start}}
            for name, value in own.items():
                by_member[one.side, one.name, name] += chance * value / rules.members.count((one.side, one.name))
        for played in range(1, 4):
            by_round[played, "over"] += chance * (table.rounds <= played)
            by_round[played, "win"] += chance * (table.rounds <= played and row["win"])
    return plain, by_member, by_round
