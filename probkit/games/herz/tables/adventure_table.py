"""Herz's table of adventures: a party over an evening."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from probkit.base import limits
from probkit.base.errors import LimitError, located, message_of, worded
from probkit.base.records import place_of
from probkit.engine.processes.model import Plan
from probkit.engine.processes.solving import PairedRun
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import TOO_LARGE
from probkit.engine.running.method import Method
from probkit.games.herz.rules.conditions import STILL_IN
from probkit.games.herz.rules.records import Adventure, Character, Game, party_of
from probkit.games.herz.rules.scenes import LOST_ANY, WON
from probkit.games.herz.rules.settings import ALL
from probkit.games.herz.tables.planning import adventure_plan
from probkit.games.herz.tables.scene_table import assumptions, means
from probkit.study.named import chosen
from probkit.study.tables import Query, Row

_SIMULATE = "Give the adventure simulate = 200000 in the study, or " + worded(
    "add --simulate 200000.", in_app="type 200000 under Trials."
)


def adventures(query: Query, adventure: Sequence[Adventure | str]) -> Iterator[Row]:
    stated = query.study.herz
    wanted = chosen("adventure", adventure, stated.adventures, "herz.adventures")
    game = Game(characters=stated.characters, adventures=wanted)  # which checks that the party can play them
    limits.ROWS.check(rows_in(game))
    for one in game.adventures:
        with located(place_of("adventure", one)):
            rows = list(_evening(query, one, party_of(one, game.characters)))
        yield from rows


def rows_in(game: Game) -> int:
    return sum(len(one.scenes) * len(party_of(one, game.characters)) for one in game.adventures)


def method_for(adventure: Adventure, asked: Method) -> Method:
    """An adventure's ``simulate`` holds unless the question itself asks for trials or for fractions."""
    if asked.trials or asked.fractions or not adventure.simulate:
        return asked
    return replace(asked, trials=adventure.simulate)


def _evening(query: Query, adventure: Adventure, party: Sequence[Character]) -> Iterator[Row]:
    rules = query.study.herz.rules
    method = method_for(adventure, query.method)
    steps = [step for scene in adventure.scenes for step in scene.steps]
    limits.TURNS.check(sum(len(party if step.who == ALL else step.who) for step in steps), "Split the adventure.")
    if method != query.method:
        trials = query.words.number(method.trials, 0)
        query.notes.append(query.words("note.evenings", adventure=adventure.name, trials=trials, seed=method.seed))
    plan, players = adventure_plan(adventure, party, rules, quick=not method.trials)
    for scene, found in zip(adventure.scenes_with_habits, _scene_ends(plan, method), strict=True):
        won = found[WON]
        lost_any = found[LOST_ANY]
        together = {"win": won.chance(won[WON] == 1), "win_all": lost_any.chance(lost_any[LOST_ANY] == 0)}
        assumes = assumptions(scene, rules, query.words)
        for player in players:
            keys = {"adventure": adventure.name, "scene": scene.name, "character": player.character.name}
            out = found[player.seat.out]
            own = {column: found[name].mean_of(name) for column, name in means(player.columns).items()}
            yield keys | together | {"out": out.chance(out[player.seat.out] != STILL_IN), **own, "assumes": assumes}


def _scene_ends(plan: Plan, method: Method) -> list[Mapping[str, Cases]]:
    """For each scene, and each column that the plan reports, cases that hold that column."""
    run = PairedRun(plan, limits.ADVENTURE_WORK)
    try:
        return run.by_checkpoint(method.run_one(run))
    except LimitError as error:
        raise LimitError(message_of(error).swapped(TOO_LARGE, _SIMULATE)) from None
