"""A Herz scene as plain recursion, written from the rule text and sharing no code with probkit.

Characters, scenes and steps are dictionaries with the keys of a study file; a die is its number of sides.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tests.support.model_rolls import BANDS, accepted_result, band, capped, chances, check, die

EMOTIONS = ("red", "orange", "yellow", "green", "blue", "indigo", "velvet")


class State(NamedTuple):
    herz: int
    successes: int = 0
    stress: tuple = (0,) * 7
    conditions: tuple = ()  # sorted pairs of trait and severity
    out: str = ""


def floats(dice, cap):
    return [(total, float(chance)) for total, chance in chances(capped(dice, cap)).items()]


class Play:
    """One character in one scene. A decision is a list of options, and ``choose`` settles it."""

    def __init__(self, character, scene, rules):
        self.character, self.scene, self.rules = character, scene, rules
        self.steps = [
            {key: scene["emotion"] if value == "base" else value for key, value in step.items()}
            for step in scene["steps"]
        ]
        self.physical = {"body": character["body"], **character.get("physical", {})}
        self.mental = {"psyche": character["psyche"], **character.get("mental", {})}
        self.start = State(character.get("herz", 0))
        for name in ("own_sides", "rolls", "helpers", "bands", "suffer", "rerolls", "verdict", "value"):
            setattr(self, name, cache(getattr(self, name)))

    def sides(self, trait, state):
        hurt = any(name == trait for name, _ in state.conditions)
        return -self.own_sides(trait) if hurt else self.own_sides(trait)

    def own_sides(self, trait):
        if trait not in EMOTIONS:
            return (self.physical | self.mental)[trait]
        distance = abs(EMOTIONS.index(trait) - EMOTIONS.index(self.scene["emotion"]))
        if self.rules["emotion_layout"] == "wheel":
            distance = min(distance, 7 - distance)
        return self.rules["emotion_dice"][min(distance, 2)]

    def pair(self, step, state):
        return self.sides(step["attribute"], state), self.sides(step["emotion"], state)

    def rolls(self, pair, strong, cap):
        return floats(check(pair, self.rules, strong), cap)

    def helpers(self, sides, cap):
        return floats(die(sides, self.rules), cap)

    def rerolls(self, pair, strong, cap, own):
        """The chance of each result after a reroll. It is 1 only if the reroll was a double 1."""
        found = defaultdict(float)
        for new, chance in self.rolls(pair, strong, cap):
            found[max(own, new) if new > 1 else 1] += chance
        return found.items()

    def verdict(self, index, own, helper, opponent):
        """The Herz gained, and whether the roll succeeds, harms, and is rerolled by habit."""
        rules, step, goal = self.rules, self.steps[index], self.scene.get("reroll_below")
        result = accepted_result(own, helper, rules) if "helper" in step else own
        if opponent is not None:
            success = result > opponent
            return 0, success, result - opponent <= rules["close_gap"], goal is not None and not success
        gain = rules.get("herz_gain", [0] * 5)[BANDS.index(band(result, rules))]
        harmed = band(result, rules) in step.get("harm_on", ("disaster", "failure"))
        return gain, result >= rules["bands"][0], harmed, goal is not None and result < goal

    def bands(self, pair):
        found = defaultdict(float)
        for result, chance in self.rolls(pair, False, max(self.rules["bands"])):
            found[BANDS.index(band(result, self.rules))] += chance
        return found.items()

    def suffer(self, state, condition):
        conditions = tuple(sorted((*state.conditions, condition)))
        counted = {*self.mental, *(EMOTIONS if self.rules["emotion_conditions"] == "mental" else ())}
        out = ""
        if sum(trait in self.physical for trait, _ in conditions) > self.rules["out_share"] * self.character["body"]:
            out = "body"
        if sum(trait in counted for trait, _ in conditions) > self.rules["out_share"] * self.character["psyche"]:
            out = "mind"
        return state._replace(conditions=conditions, out=out)

    @staticmethod
    def heal(state, trait, severities):
        conditions = list(state.conditions)
        for severity in severities:
            if (trait, severity) in conditions:
                conditions.remove((trait, severity))
                break
        return state._replace(conditions=tuple(conditions))

    def step(self, index, state, then, mix, choose):
        """Play a step and hand each state it may end in to ``then``. ``mix`` weighs pairs of chance and outcome."""
        rules, scene, step = self.rules, self.scene, self.steps[index]
        if state.out:
            return then(state)
        if step.get("action") == "recover":
            return then(self.heal(state, step["trait"], ["light"]))
        pair = self.pair(step, state)
        if step.get("action") == "cope":
            calm = state._replace(stress=(0,) * 7)
            healed = self.heal(calm, step["trait"], ["severe", "medium", "light"])
            return mix((chance, then(healed if rank >= 2 else calm)) for rank, chance in self.bands(pair))

        @cache
        def face(now, coming):
            if now.out or not coming:
                return then(now)

            def avoid():
                costs = [(chance, rules["avoid_costs"][rank]) for rank, chance in self.bands(pair)]
                unpaid = now._replace(out="unpaid")
                return mix(
                    (chance, face(unpaid if cost > now.herz else now._replace(herz=now.herz - cost), coming[1:]))
                    for chance, cost in costs
                )

            policy = scene.get("avoid", "never")
            habit = policy == "always" or (policy == "if-safe" and now.herz >= max(rules["avoid_costs"]))
            habit = habit or (policy == "if-fatal" and bool(self.suffer(now, coming[0]).out))
            return choose(lambda: face(self.suffer(now, coming[0]), coming[1:]), avoid, habit)

        @cache
        def settle(herz, success, harmed):
            coming = [(step.get("harm_to", step["attribute"]), step.get("severity", "light"))] if harmed else []
            base, spell = step["emotion"] == scene["emotion"], step.get("spell", False)
            stress, place = list(state.stress), EMOTIONS.index(step["emotion"])
            for _ in range(rules["base_spell_stress"] if base and spell else int(base or spell)):
                if stress[place] < rules["stress_capacity"]:
                    stress[place] += 1
                else:
                    coming.append((rules["opposites"][step["emotion"]], "light"))
            after = state._replace(herz=herz, successes=state.successes + success, stress=tuple(stress))
            return face(after, tuple(coming))

        def roll(herz, strong, opponent):
            goal = scene.get("reroll_below")
            cap = max(goal or 0, *rules["bands"]) if opponent is None else opponent + rules["close_gap"] + 1
            cap = 999 if "accepted_result" in rules else cap
            rolls = self.rolls(pair, strong, cap)
            helpers = self.helpers(step.get("helper", 1), cap)

            @cache
            def decide(herz, own, helper, locked):
                gain, success, harmed, habit = self.verdict(index, own, helper, opponent)
                kept = min(herz + gain, self.character.get("max_herz", self.start.herz))
                left = herz - rules["reroll_cost"]
                if locked or left < 0:
                    return settle(kept, success, harmed)
                return choose(
                    lambda: settle(kept, success, harmed),
                    lambda: mix(
                        (chance, decide(left, new, helper, new == 1))
                        for new, chance in self.rerolls(pair, strong, cap, own)
                    ),
                    habit,
                )

            return mix(
                (chance * share, decide(herz, own, helper, own == 1 and rules["first_double_one"] == "locked"))
                for own, chance in rolls
                for helper, share in helpers
            )

        def begin(herz, strong):
            if "against" not in step:
                return roll(herz, strong, None)
            totals = self.rolls(step["against"], False, 999)
            return mix((chance, roll(herz, strong, total)) for total, chance in totals if chance > 1e-14)

        idle = pair[0] < 0 or (rules["strength"] == "step-up" and pair[0] >= 12)
        if not step.get("strength") or idle or state.herz < rules["strength_cost"]:
            return begin(state.herz, False)
        return choose(lambda: begin(state.herz, False), lambda: begin(state.herz - rules["strength_cost"], True), True)

    def won(self, state):
        return not state.out and state.successes >= self.scene.get("need", 0)

    def by_step(self):
        """The figures after each step, under the scene's own policy."""

        def mix(parts):
            total = defaultdict(float)
            for chance, states in parts:
                for state, share in states.items():
                    total[state] += chance * share
            return total

        def choose(keep, spend, habit):
            return spend() if habit else keep()

        states, rows = {self.start: 1.0}, []
        for index in range(len(self.steps)):
            states = mix(
                (chance, self.step(index, state, lambda end: {end: 1.0}, mix, choose))
                for state, chance in states.items()
            )
            measures = {
                "win": self.won,
                "out": lambda state: bool(state.out),
                "out_body": lambda state: state.out == "body",
                "out_mind": lambda state: state.out == "mind",
                "out_unpaid": lambda state: state.out == "unpaid",
                "mean_successes": lambda state: state.successes,
                "mean_herz_left": lambda state: state.herz,
                "mean_conditions": lambda state: len(state.conditions),
            }
            rows.append({name: sum(p * of(state) for state, p in states.items()) for name, of in measures.items()})
        return rows

    def value(self, index, state):
        need = self.scene.get("need", 0)
        if state.out or index == len(self.steps) or state.successes + len(self.steps) - index < need:
            return float(self.won(state))
        return self.step(
            index,
            state,
            lambda end: self.value(index + 1, end._replace(successes=min(end.successes, need))),
            lambda parts: sum(chance * value for chance, value in parts),
            lambda keep, spend, habit: max(keep(), spend()),
        )

    def best(self):
        """The chance to win under best play."""
        return self.value(0, self.start)
