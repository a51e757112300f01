"""The report's last chapter: how its figures came about, and how to get them again."""

import shlex
from collections.abc import Iterator

from probkit.balance.in_force import rules_in_force
from probkit.base import VERSION
from probkit.engine.running.method import Method
from probkit.games.herz.rules import BANDS
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.grids import Grid
from probkit.report.material import TYPICAL_BONUS, Material, found_in
from probkit.study.overrides import changed_settings
from probkit.study.tables import Query
from probkit.tables.catalog import TABLES

TRIALS = 100_000
_CHECKED = {"qin": ("qin odds", ("success",)), "herz": ("herz odds", BANDS)}


def chapter(material: Material, method: Method, has_study: bool) -> Iterator[Block]:
    words = material.words
    yield Heading(words("report.method"), 1, new_page=True)
    yield Text(words("report.exact"))
    yield from _agreement(material, method)
    yield from _rules(material)
    yield Heading(words("report.reproduce"), 2)
    yield Text(words("report.version", version=VERSION, seed=method.seed))
    games, study = material.survey.games, material.survey.study
    command = ["probkit", "report", *["study.toml"] * has_study, "--lang", words.lang, "--seed", str(method.seed)]
    command += ["--game", games[0]] if len(games) == 1 else []
    command += [
        word for game in games for rule in changed_settings(study, game, material.as_given) for word in ("--rule", rule)
    ]
    yield Text(shlex.join(command), "code")
    if words.lang != "en":
        yield Text(words("report.translated"), "note")


def _agreement(material: Material, method: Method) -> Iterator[Block]:
    words, inside, shown = material.words, list[bool](), []
    for name, columns in (_CHECKED[game] for game in material.survey.games):
        exact = material(name)
        rolled = TABLES[name].compute(Query(material.survey.study, method), {})
        for row, other in zip(exact.rows, rolled, strict=True):
            inside += [row[column] in other[column] for column in columns]
            if row.get("dice") == material.typical_dice or row.get("bonus") == TYPICAL_BONUS:
                for column in columns:
                    value, low, high = (words.percent(end, 2) for end in vars(other[column]).values())
                    case = f"{words('report.' + name.split()[0])}: {exact.case(row, *exact.about.keys)}"
                    label = exact.about.label(column, words)
                    shown.append([case, label, words.percent(row[column], 2), f"{value} ({low} – {high})"])
    yield Heading(words("report.agreement"), 2)
    yield Text(
        words("report.agrees", trials=words.number(method.trials, 0), count=len(inside), inside=sum(inside)), "answer"
    )
    header = [words("report.case"), words("column.chance"), words("report.exactly"), words("report.simulated")]
    yield Tabulation(Grid(header, shown, [False, False, True, True]), words("caption.agreement"))


def _rules(material: Material) -> Iterator[Block]:
    words = material.words
    rules = found_in(rules_in_force(material.survey.study, lang=words.lang), words).where(
        game=list(material.survey.games)
    )
    yield Heading(words("report.rules"), 2)
    yield Text(words("report.rules_text"))
    header = [words(f"report.{name}") for name in ("setting", "in_force", "meaning")]
    rulings, changed = (rules.where(kind=kind).rows for kind in ("ruling", "house rule"))
    for caption, rows in (("rulings", rulings), ("house_rules", changed)):
        if rows:
            cells = [[row["setting"], row["value"].replace(",", ", "), row["meaning"]] for row in rows]
            yield Tabulation(Grid(header, cells, [False] * 3), words(f"report.{caption}"))
    if not changed:
        yield Text(words("report.as_written"))
