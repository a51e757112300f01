"""A Herz adventure by plain enumeration, written from the rule text and sharing no code with probkit.

Every state holds everything: each character's Herz, stress, conditions and successes. A rule takes a party and yields
pairs of a chance and the party afterwards. Records are dictionaries with the keys of a study file.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tests.support.model_rolls import BANDS, accepted_result, band, chances, check, die
from tests.support.model_scenes import EMOTIONS

CLEARED = {"none": (), "short": ("light",), "long": ("light", "medium")}


class Hero(NamedTuple):
    herz: int
    successes: int = 0
    stress: tuple = ()  # an emotion for each point
    conditions: tuple = ()  # pairs of trait and severity
    out: bool = False


def changed(party, who, **changes):
    return (*party[:who], party[who]._replace(**changes), *party[who + 1 :])


def then(outcomes, rule, *arguments):
    """Each outcome taken through one more rule, with equal results added up."""
    total = defaultdict(float)
    for chance, party in outcomes:
        for share, after in rule(party, *arguments):
            total[after] += chance * share
    return [(chance, party) for party, chance in total.items()]


class Evening:
    def __init__(self, characters, adventure, rules):
        by_name = {character["name"]: character for character in characters}
        self.names = adventure.get("party", list(by_name))
        self.sheets = [by_name[name] for name in self.names]
        self.adventure, self.rules, self.scene = adventure, rules, None
        self.totals, self.faces, self.ends = cache(self.totals), cache(self.faces), cache(self.ends)

    def totals(self, pair, strong=False):
        return [(total, float(chance)) for total, chance in chances(check(pair, self.rules, strong)).items()]

    def faces(self, sides):
        return [(face, float(chance)) for face, chance in chances(die(sides, self.rules)).items()]

    def rank(self, result):
        return BANDS.index(band(result, self.rules))

    def base(self, who):
        emotion = self.scene["emotion"]
        return emotion if isinstance(emotion, str) else emotion[self.names[who]]

    def trait(self, who, word):
        return self.base(who) if word == "base" else word

    def most_herz(self, who):
        return self.sheets[who].get("max_herz", self.sheets[who].get("herz", 0))

    def sides(self, party, who, word):
        trait, sheet = self.trait(who, word), self.sheets[who]
        if trait in EMOTIONS:
            distance = abs(EMOTIONS.index(trait) - EMOTIONS.index(self.base(who)))
            distance = min(distance, 7 - distance) if self.rules["emotion_layout"] == "wheel" else distance
            sides = self.rules["emotion_dice"][min(distance, 2)]
        else:
            sides = (sheet | sheet.get("physical", {}) | sheet.get("mental", {}))[trait]
        return -sides if any(name == trait for name, _ in party[who].conditions) else sides

    def pair(self, party, who, roll):
        return self.sides(party, who, roll["attribute"]), self.sides(party, who, roll["emotion"])

    def too_many(self, who, conditions):
        sheet, traits = self.sheets[who], [trait for trait, _ in conditions]
        physical = sum(trait == "body" or trait in sheet.get("physical", {}) for trait in traits)
        uncounted = sum(trait in EMOTIONS for trait in traits) if self.rules["emotion_conditions"] == "uncounted" else 0
        share = self.rules["out_share"]
        return physical > share * sheet["body"] or len(traits) - physical - uncounted > share * sheet["psyche"]

    def condition(self, party, who, trait, severity, dice):
        hero, costs = party[who], self.rules["avoid_costs"]
        conditions = tuple(sorted((*hero.conditions, (trait, severity))))
        fatal = self.too_many(who, conditions)
        habits = {"never": False, "always": True, "if-safe": hero.herz >= max(costs), "if-fatal": fatal}
        if hero.out:
            yield 1, party
        elif habits[self.scene["avoid"]]:
            for total, chance in self.totals(dice):
                left = hero.herz - costs[self.rank(total)]
                yield chance, changed(party, who, out=True) if left < 0 else changed(party, who, herz=left)
        else:
            yield 1, changed(party, who, conditions=conditions, out=fatal)

    def stress(self, party, who, emotion, dice):
        if party[who].stress.count(emotion) < self.rules["stress_capacity"]:
            return [(1, changed(party, who, stress=tuple(sorted((*party[who].stress, emotion)))))]
        return self.condition(party, who, self.rules["opposites"][emotion], "light", dice)

    def healed(self, party, who, word, severities):
        conditions = list(party[who].conditions)
        if found := [one for severity in severities if (one := (self.trait(who, word), severity)) in conditions]:
            conditions.remove(found[0])
        return changed(party, who, conditions=tuple(conditions))

    def ends(self, herz, dice, strong, helper, against, below):
        """The chance of each (Herz left, result, opponent's total) once the rerolling is over."""
        rules, found = self.rules, defaultdict(float)

        def go_on(chance, herz, own, locked, help, foe):
            result = own if help is None else accepted_result(own, help, rules)
            wants = result < below if foe is None else below and result <= foe
            if locked or not wants or herz < rules["reroll_cost"]:
                found[herz, result, foe] += chance
                return
            for new, share in self.totals(dice, strong):
                go_on(
                    chance * share, herz - rules["reroll_cost"], 1 if new == 1 else max(own, new), new == 1, help, foe
                )

        for foe, first in self.totals(against) if against else [(None, 1)]:
            for help, second in self.faces(helper) if helper else [(None, 1)]:
                for own, third in self.totals(dice, strong):
                    locked = own == 1 and rules["first_double_one"] == "locked"
                    go_on(first * second * third, herz, own, locked, help, foe)
        return found

    def turn(self, party, who, step):
        if party[who].out:
            return [(1, party)]
        if step.get("action") == "recover":
            patient = self.names.index(step["on"]) if "on" in step else who
            return [(1, self.healed(party, patient, step["trait"], ["light"]))]
        if step.get("action") == "cope":
            calm = changed(party, who, stress=())
            better = self.healed(calm, who, step["trait"], ["severe", "medium", "light"])
            totals = self.totals(self.pair(party, who, step))
            return [(chance, better if self.rank(total) >= 2 else calm) for total, chance in totals]
        return self.check(party, who, step)

    def check(self, party, who, step):
        rules, dice, herz = self.rules, self.pair(party, who, step), party[who].herz
        helper, against, friend, rival = step.get("helper"), step.get("against"), None, None
        if isinstance(against, dict):
            rival = self.names.index(against["who"])
            if rival == who or party[rival].out:
                return [(1, party)]
            against = self.pair(party, rival, against)
        if isinstance(helper, dict):
            friend = self.names.index(helper["who"])
            helper = None if friend == who or party[friend].out else self.sides(party, friend, helper["trait"])
        idle = dice[0] < 0 or (rules["strength"] == "step-up" and dice[0] >= 12)
        strong = bool(step.get("strength")) and not idle and herz >= rules["strength_cost"]
        herz -= rules["strength_cost"] if strong else 0

        verdicts = defaultdict(float)
        for (left, result, foe), chance in self.ends(herz, dice, strong, helper, against, self.below).items():
            if foe is None:
                left = min(left + rules["herz_gain"][self.rank(result)], self.most_herz(who))
                harmed = band(result, rules) in step.get("harm_on", BANDS[:2])
                verdicts[left, self.rank(result) >= 2, harmed, False] += chance
            else:
                close = abs(result - foe) <= rules["close_gap"]
                verdicts[left, result > foe, close or result < foe, close or result > foe] += chance

        outcomes, severity, emotion = [], step.get("severity", "light"), self.trait(who, step["emotion"])
        base, spell = emotion == self.base(who), step.get("spell", False)
        for (left, success, harmed, rival_harmed), chance in verdicts.items():
            now = [(chance, changed(party, who, herz=left, successes=party[who].successes + success))]
            if harmed:
                now = then(
                    now, self.condition, who, self.trait(who, step.get("harm_to", step["attribute"])), severity, dice
                )
            for _ in range(rules["base_spell_stress"] if base and spell else int(base or spell)):
                now = then(now, self.stress, who, emotion, dice)
            if helper and friend is not None and self.trait(friend, step["helper"]["trait"]) == self.base(friend):
                own_dice = self.pair(party, friend, {"attribute": "psyche", "emotion": "base"})
                now = then(now, self.stress, friend, self.base(friend), own_dice) if rules["helper_stress"] else now
            if rival is not None and rival_harmed:
                now = then(now, self.condition, rival, step["against"]["attribute"], severity, against)
            if rival is not None and self.trait(rival, step["against"]["emotion"]) == self.base(rival):
                now = then(now, self.stress, rival, self.base(rival), against)
            outcomes += now
        return outcomes

    def step(self, party, step):
        who = step.get("who", "all")
        if who == "all":
            outcomes = [(1, party)]
            for seat in range(len(party)):
                outcomes = then(outcomes, self.turn, seat, step)
            return outcomes
        seats = [self.names.index(name) for name in ([who] if isinstance(who, str) else who)]
        ready = [seat for seat in seats if not party[seat].out]
        return self.turn(party, ready[0], step) if ready else [(1, party)]

    def rest(self, party):
        rest, rested = self.scene.get("rest", "none"), []
        for who, hero in enumerate(party):
            conditions = tuple(one for one in hero.conditions if one[1] not in CLEARED[rest])
            herz = min(hero.herz + self.scene.get("regain", 0), self.most_herz(who))
            stress = hero.stress if rest == "none" else ()
            rested.append(Hero(herz, 0, stress, conditions, self.too_many(who, conditions)))
        return [(1, tuple(rested))]

    def won(self, party):
        return sum(hero.successes for hero in party) >= self.scene.get("need", 0) and not all(one.out for one in party)

    def rows(self):
        """The figures for each scene and character."""
        habits = {"avoid": self.adventure.get("avoid", "never"), "reroll_below": self.adventure.get("reroll_below", 0)}
        everything = unbeaten = [(1, tuple(Hero(sheet.get("herz", 0)) for sheet in self.sheets))]
        rows = []
        for scene in self.adventure["scenes"]:
            self.scene = habits | scene
            self.below = self.scene["reroll_below"]
            for step in scene["steps"]:
                once = cache(lambda party, step=step: then([(1, party)], self.step, step))
                everything, unbeaten = then(everything, once), then(unbeaten, once)
            unbeaten = [(chance, party) for chance, party in unbeaten if self.won(party)]
            win = sum(chance for chance, party in everything if self.won(party))
            rows += [
                {
                    "win": win,
                    "win_all": sum(chance for chance, _ in unbeaten),
                    "out": sum(chance * party[who].out for chance, party in everything),
                    "mean_successes": sum(chance * party[who].successes for chance, party in everything),
                    "mean_herz_left": sum(chance * party[who].herz for chance, party in everything),
                    "mean_conditions": sum(chance * len(party[who].conditions) for chance, party in everything),
                }
                for who in range(len(self.names))
            ]
            everything, unbeaten = then(everything, self.rest), then(unbeaten, self.rest)
        return rows
