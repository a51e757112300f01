"""The rules of a scene, turn by turn, for a party. A single scene is played by a party of one.

``conditions`` has the rules of harm and healing, and says how to read a ``Move``. ``planning`` puts the turns in order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.nodes import Node
from probkit.engine.processes.dice import MoveDice
from probkit.engine.processes.model import Choice, Move, Test, optional
from probkit.engine.processes.turns import ACTING
from probkit.games.herz.rules import rolls
from probkit.games.herz.rules.conditions import Changes, Player, Toll, Traits, always
from probkit.games.herz.rules.records import Helper, Opponent, Step
from probkit.games.herz.rules.settings import BANDS, LIGHT, PARTIAL, Pair, Rules
from probkit.games.herz.rules.state import Trait

# What is known during one turn. Each of these is a column of the state.
STRONG = "strong"  # a strength is activated
OPPOSING = "opposing"  # the opponent's result
HELPED = "helped"  # a helper has rolled
HELP = "help"  # the helper's result
OWN = "own"  # the result of the actor's own dice
LOCKED = "locked"  # a double 1 has ended the rerolling
SUCCEEDED = "succeeded"

# What is known during a scene, and of the evening so far.
POOLED = "pooled successes"
WON = "won"
LOST_ANY = "lost any"

# The names of the rolls.
CHECK = "check"
HELPING = "helping"
OPPOSITION = "opposition"

TOPICS = ("strength", "reroll_miss", "reroll_harm", "avoid_fatal", "avoid_other")  # of best play's advice


@dataclass(frozen=True, eq=False)
class Turn:
    """One character's go at one step. ``helper`` and ``opponent`` are set where they belong to the party."""

    step: Step
    actor: Player
    helper: Player | None
    opponent: Player | None
    patient: Player  # whose condition a cope or recover step removes
    reroll_below: int
    avoid: str

    @property
    def rules(self) -> Rules:
        return self.actor.rules

    @cached_property
    def rolled(self) -> Traits:
        return self.actor.trait(str(self.step.attribute)), self.actor.emotion(str(self.step.emotion))

    @property
    def healed(self) -> Trait:
        return self.patient.trait(str(self.step.trait))

    @property
    def help_from_party(self) -> tuple[Player, Trait] | None:
        """Who helps, and with which trait. Nobody helps themselves."""
        if isinstance(self.step.helper, Helper) and self.helper and self.helper is not self.actor:
            return self.helper, self.helper.trait(self.step.helper.trait)
        return None

    @property
    def opposition_from_party(self) -> tuple[Player, Traits] | None:
        """Who opposes the actor, and with which traits."""
        against = self.step.against
        if isinstance(against, Opponent) and self.opponent:
            return self.opponent, (self.opponent.trait(against.attribute), self.opponent.emotion(against.emotion))
        return None

    @property
    def is_skipped(self) -> bool:
        """Nobody opposes themselves."""
        return self.opponent is self.actor

    # 1. The roll

    def rolling(self) -> Iterator[Move | Choice]:
        yield from self._skip_without_opponent()
        yield from self._activate_strength()
        yield from self._opponent_rolls()
        yield from self._helper_rolls()
        yield from self._actor_rolls()
        yield self._settle()

    def _skip_without_opponent(self) -> Iterator[Move]:
        """If the opponent is out, nothing comes of the turn."""
        if self.opponent:
            seat = self.opponent.seat
            yield Move(lambda state: {ACTING: seat.is_in(state)}, reads=[seat.out], sets=[ACTING])

    def _activate_strength(self) -> Iterator[Choice]:
        """It is paid before rolling, unless Herz is short, the attribute has a condition, or it changes nothing."""
        attribute = self.rolled[0]
        herz = self.actor.columns.herz
        hurt = self.actor.columns.hurt(attribute)

        def is_possible(state: Columns) -> Array:
            return np.asarray(rolls.can_pay_for_strength(state[herz], self.rules) & (state[hurt] == 0))

        def activate(state: Columns) -> Changes:
            return {herz: state[herz] - self.rules.strength_cost, STRONG: 1}

        if self.step.strength and rolls.strength_helps(self.actor.die(attribute, hurt=False), self.rules):
            activating = Move(activate, reads=[herz, hurt], sets=[herz, STRONG], when=is_possible)
            yield optional(activating, habit=always, topics={"strength": always})

    def _opponent_rolls(self) -> Iterator[Move]:
        """The opponent rolls first, once, and spends no Herz on it."""
        against = self.step.against

        def note(_: Columns, total: Array) -> Changes:
            return {OPPOSING: total}

        if isinstance(against, Pair):
            check = rolls.check(against, self.rules)
            yield Move(note, sets=[OPPOSING], dice=MoveDice(lambda: {"total": check}, name=OPPOSITION))
        elif self.opposition_from_party:
            opponent, traits = self.opposition_from_party
            yield Move(note, sets=[OPPOSING], dice=opponent.dice(traits, OPPOSITION))

    def _helper_rolls(self) -> Iterator[Move]:
        """The helper's die is accepted, is rolled once, and stands through rerolls. One who is out gives no help."""
        sides = self.step.helper

        def note(_: Columns, total: Array) -> Changes:
            return {HELPED: 1, HELP: total}

        if isinstance(sides, int):
            dice = MoveDice(lambda: {"total": rolls.die(sides, self.rules)}, name=HELPING)
            yield Move(note, sets=[HELPED, HELP], dice=dice)
        elif self.help_from_party:
            helper, trait = self.help_from_party

            def die(hurt: int) -> dict[str, Node]:
                return {"total": rolls.die(helper.die(trait, hurt), self.rules)}

            dice = MoveDice(die, by=(helper.columns.hurt(trait),), name=HELPING)
            yield Move(note, reads=[helper.seat.out], sets=[HELPED, HELP], when=helper.seat.is_in, dice=dice)

    def _actor_rolls(self) -> Iterator[Move | Choice]:
        """The check, and then one reroll after another for as long as the player wants and can pay."""
        herz = self.actor.columns.herz
        cost = self.rules.reroll_cost
        dice = self.actor.dice(self.rolled, CHECK, by=(*self.actor.hurt(self.rolled), STRONG))

        def roll(_: Columns, total: Array) -> Columns:
            return rolls.first_roll(total, self.rules)

        def reroll(state: Columns, total: Array) -> Columns:
            return {**rolls.rerolled(state[OWN], total), herz: state[herz] - cost}

        def may_reroll_with(held: int) -> Test:
            return lambda state: (state[herz] == held) & (state[LOCKED] == 0)

        topics: dict[str, Test] = {
            "reroll_miss": lambda state: ~self.succeeds(state),
            "reroll_harm": lambda state: self.succeeds(state) & self.is_harmed(state),
        }
        yield Move(roll, sets=[OWN, LOCKED], dice=dice)
        for held in range(self.actor.character.most_herz, cost - 1, -1):
            rerolling = Move(
                reroll,
                reads=[herz, LOCKED, *self.totals],
                sets=[herz, OWN, LOCKED],
                when=may_reroll_with(held),
                dice=dice,
            )
            yield optional(rerolling, self.wants_to_reroll, topics)

    def wants_to_reroll(self, state: Columns) -> Array:
        """By habit: while the result is below ``reroll_below``, or in a contest while not winning."""
        if self.step.against and self.reroll_below:
            return ~self.succeeds(state)
        return self.result(state) < self.reroll_below

    # 2. What the roll means

    @cached_property
    def totals(self) -> list[str]:
        """The columns that hold what was rolled."""
        helping = [HELPED, HELP] if self.step.helper else []
        opposing = [OPPOSING] if self.step.against else []
        return [OWN, *helping, *opposing]

    def result(self, state: Columns) -> Array:
        if not self.step.helper:
            return state[OWN]
        return rolls.with_any_help(state[OWN], state[HELP], state[HELPED] == 1, self.rules)

    def band(self, state: Columns) -> Array:
        return rolls.band(self.result(state), self.rules)

    def contest(self, state: Columns) -> Array:
        return rolls.contest_result(self.result(state) - state[OPPOSING], self.rules)

    def succeeds(self, state: Columns) -> Array:
        """Partial or better is a success. In a contest a win is, and a tie stands as no win."""
        if self.step.against:
            return self.contest(state) > rolls.TIE
        return self.band(state) >= PARTIAL

    def is_harmed(self, state: Columns) -> Array:
        """The step's ``harm_on`` bands bring a condition. In a contest, anything short of a clear win does."""
        if self.step.against:
            return self.contest(state) < rolls.CLEAR_WIN
        return self._harms_by_band.take(self.band(state))

    @cached_property
    def _harms_by_band(self) -> Array:
        return np.array([name in self.step.harmful_bands for name in BANDS])

    def _settle(self) -> Move:
        actor = self.actor
        opponent = self.opponent

        def settle(state: Columns) -> Changes:
            changes: Changes = {SUCCEEDED: self.succeeds(state), actor.columns.coming: self.is_harmed(state)}
            if opponent:
                changes[opponent.columns.coming] = self.contest(state) > rolls.CLEAR_LOSS
            if any(self.rules.herz_gain) and not self.step.against:
                changes |= actor.with_more_herz(state, np.take(self.rules.herz_gain, self.band(state)))
            return changes

        coming = [player.columns.coming for player in (actor, opponent) if player]
        return Move(settle, reads=self.totals, sets=[SUCCEEDED, *coming, actor.columns.herz])

    def counting(self) -> Move:
        """A success counts for the party, even if this turn takes the character out."""
        own = self.actor.columns.successes

        def count(state: Columns) -> Changes:
            return {POOLED: state[POOLED] + state[SUCCEEDED], own: state[own] + state[SUCCEEDED]}

        return Move(count, reads=[SUCCEEDED], sets=[POOLED, own])

    # 3. What the roll costs: first the actor, then the helper, then the opponent

    def tolls(self) -> Iterator[Toll]:
        step = self.step
        actor = self.actor
        harm_to = actor.trait(step.harm_to) if step.harm_to else self.rolled[0]
        yield Toll(actor, self.rolled, harm_to, step.severity, self._stress_on_actor())

        if self.help_from_party:
            helper, trait = self.help_from_party
            if trait.name == helper.base:
                avoids_with = (helper.trait("psyche"), trait)
                yield Toll(helper, avoids_with, None, LIGHT, self.rules.helper_stress, only_if=(HELPED,))

        if self.opposition_from_party:
            opponent, (attribute, emotion) = self.opposition_from_party
            stress = 1 if emotion.name == opponent.base else 0
            yield Toll(opponent, (attribute, emotion), attribute, step.severity, stress)

    def _stress_on_actor(self) -> int:
        """The base emotion brings stress, and so does any spell: once a turn, however often it is rerolled."""
        in_base_emotion = self.rolled[1].name == self.actor.base
        if in_base_emotion and self.step.spell:
            return self.rules.base_spell_stress
        return 1 if in_base_emotion or self.step.spell else 0


# The end of a scene


def is_won(state: Columns, party: Sequence[Player], need: int) -> Array:
    """A scene is won with enough successes, and somebody still in."""
    somebody_is_in = np.any([player.seat.is_in(state) for player in party], axis=0)
    return np.asarray(somebody_is_in & (state[POOLED] >= need))


def ending(party: Sequence[Player], need: int) -> Move:
    """Won or lost, the next scene is played."""

    def end(state: Columns) -> Changes:
        won = is_won(state, party, need)
        return {WON: won, LOST_ANY: np.where(won, state[LOST_ANY], 1), POOLED: 0}

    return Move(end, reads=[POOLED, *(player.seat.out for player in party)], sets=[WON, LOST_ANY, POOLED])
