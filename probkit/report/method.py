"""The report's last chapter: how its figures came about, and how to get them again."""

import re
from collections.abc import Iterator, Sequence

from probkit.balance.in_force import rules_in_force
from probkit.base import VERSION
from probkit.base.errors import InputError
from probkit.engine.results.estimates import Estimate
from probkit.engine.running.method import Method
from probkit.report import defaults
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.grids import Grid
from probkit.report.material import Material, found_in
from probkit.study.overrides import changed_records, changed_settings
from probkit.study.tables import Query
from probkit.tables.catalog import table_named

TRIALS = 100_000


def chapter(material: Material, method: Method, sources: Sequence[str]) -> Iterator[Block]:
    """``sources`` are the arguments that would name the study."""
    words = material.words
    yield Heading(words("report.method"), 1, new_page=True)
    yield Text(words("report.exact"))
    yield from _agreement(material, method)
    yield from _rules(material)
    yield Heading(words("report.reproduce"), 2)
    yield Text(words("report.version", version=VERSION, seed=method.seed))
    games, study = [game.name for game in material.survey.games], material.survey.study
    command = ["probkit", "report", *sources, "--lang", words.lang, "--seed", str(method.seed)]
    command += ["--game", games[0]] if len(games) == 1 else []
    command += [
        word
        for game in games
        for changed in (changed_settings, changed_records)
        for rule in changed(study, game, material.as_given)
        for word in ("--rule", rule)
    ]
    yield Text(" ".join(map(_quoted, command)), "code")
    if words.lang != "en":
        yield Text(words("report.translated"), "note")


def _quoted(word: str) -> str:
    """In double quotes, which a POSIX shell, PowerShell and cmd.exe all strip."""
    return word if re.fullmatch(r"[\w.=/-]+", word) else '"' + re.sub(r'["$`\\]', r"\\\g<0>", word) + '"'


def _agreement(material: Material, method: Method) -> Iterator[Block]:
    words, inside, shown = material.words, list[bool](), []
    for game in material.survey.games:
        if not (checked := defaults.part_of(game, "chapter", defaults.checked, material)):
            continue
        name, columns, printed = checked
        exact = material(name)
        try:
            rolled = table_named(name, material.survey.study).compute(Query(material.survey.study, method), {})
        except InputError:  # a designer's table that gives finished figures has no dice to roll
            continue
        for row, other in zip(exact.rows, rolled, strict=True):
            columns = [column for column in columns if isinstance(other[column], Estimate)]
            inside += [row[column] in other[column] for column in columns]
            if printed.items() <= row.items():
                for column in columns:
                    value, low, high = (words.percent(end, 2) for end in vars(other[column]).values())
                    case = f"{game.title_in(words)}: {exact.case(row, *exact.about.keys)}"
                    label = exact.about.label(column, words)
                    shown.append([case, label, words.percent(row[column], 2), f"{value} ({low} – {high})"])
    if not inside:
        return
    yield Heading(words("report.agreement"), 2)
    yield Text(
        words("report.agrees", trials=words.number(method.trials, 0), count=len(inside), inside=sum(inside)), "answer"
    )
    header = [words("report.case"), words("column.chance"), words("report.exactly"), words("report.simulated")]
    yield Tabulation(Grid(header, shown, [False, False, True, True]), words("caption.agreement"))


def _rules(material: Material) -> Iterator[Block]:
    words = material.words
    rules = found_in(rules_in_force(material.survey.study, lang=words.lang), words).where(
        game=[game.name for game in material.survey.games]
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
