"""The report's last chapter: how its figures came about, and how to get them again."""

import re
from collections.abc import Iterator, Sequence

from probkit.balance.in_force import rules_in_force
from probkit.base import VERSION
from probkit.base.errors import InputError
from probkit.engine.results.estimates import Estimate
from probkit.engine.running.method import Method
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.grids import Grid
from probkit.report.parts import parts_of
from probkit.report.study_tables import Material, found_in
from probkit.report.wording import case_in_words, column_in_words, reading_in_words
from probkit.study.overrides import changed_records, changed_settings, name_in
from probkit.study.tables import Query, Row
from probkit.tables.catalog import table_named

TRIALS = 100_000
_MOST_CHECKED = 200  # rows. Of a longer table, only those that are printed are simulated.


def chapter(material: Material, method: Method, arguments: Sequence[str]) -> Iterator[Block]:
    """``arguments`` are those that would name the study and ask for the appendix."""
    words = material.words
    yield Heading(words("report.method"), 1, new_page=True)
    simulated = words.join(material.simulated) if material.simulated else ""
    how = words("report.partly_exact", simulated=simulated) if simulated else words("report.exact")
    yield Text(f"{how} {words('report.conventions')}")
    if material.appendix and "--appendix" not in arguments:
        yield Text(words("report.add_appendix"))
    if words.lang != "en":
        yield Text(words("report.translated"), "note")
    yield from _agreement(material, method)
    yield from _rules(material)
    yield Heading(words("report.reproduce"), 2)
    yield Text(words("report.version", version=VERSION, seed=method.seed))
    games, study = [game.name for game in material.survey.games], material.survey.study
    command = ["probkit", "report", *arguments, "--lang", words.lang, "--seed", str(method.seed)]
    command += ["--game", games[0]] if len(games) == 1 else []
    command += [
        word
        for game in games
        for changed in (changed_settings, changed_records)
        for rule in changed(study, game, material.as_given)
        for word in ("--rule", rule)
    ]
    yield Text(" ".join(map(_quoted, command)), "code")


def _quoted(word: str) -> str:
    """In double quotes, which a POSIX shell, PowerShell and cmd.exe all strip."""
    return word if re.fullmatch(r"[\w.=/-]+", word) else '"' + re.sub(r'["$`\\]', r"\\\g<0>", word) + '"'


def _agreement(material: Material, method: Method) -> Iterator[Block]:
    words, inside, shown = material.words, list[bool](), []
    for game in material.survey.games:
        if not (checked := parts_of(game).checked(material, game)):
            continue
        name, columns, printed = checked
        options = printed if len(material(name).rows) > _MOST_CHECKED else {}
        exact = material(name, **options)
        try:
            rolled = table_named(name, material.survey.study).compute(Query(material.survey.study, method), options)
        except InputError:  # a designer's table that gives finished figures has no dice to roll
            continue
        for row, other in zip(exact.rows, rolled, strict=True):
            columns = [column for column in columns if isinstance(other[column], Estimate)]
            inside += [row[column] in other[column] for column in columns]
            if printed.items() <= row.items():
                for column in columns:
                    value, low, high = (words.percent(end, 2) for end in vars(other[column]).values())
                    case = ": ".join(filter(None, [game.title_in(words), case_in_words(exact, row)]))
                    label = column_in_words(exact, column)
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
    words, study = material.words, material.survey.study
    rules = found_in(rules_in_force(study, lang=words.lang), words)
    ours = rules.where(game=[game.name for game in material.survey.games if not game.own])
    own = {game: rows for game in material.survey.games if game.own and (rows := rules.where(game=game.name).rows)}
    if not ours.rows and not own:
        return
    yield Heading(words("report.rules"), 2)
    if ours.rows:
        yield Text(words("report.rules_text"))
        header = [words(f"report.{name}") for name in ("rule", "in_force", "typed")]
        for caption, kind in (("rulings", "ruling"), ("house_rules", "house rule")):
            if cells := [_in_force(material, row) for row in ours.where(kind=kind).rows]:
                yield Tabulation(Grid(header, cells, [False] * 3), words(f"report.{caption}"))
        if not ours.where(kind="house rule").rows:
            yield Text(words("report.as_written"), "note")
    for game, rows in own.items():
        header = [words(f"report.{name}") for name in ("setting", "in_force", "default")]
        cells = [[row["setting"], row["value"], row["default"]] for row in rows]
        yield Tabulation(Grid(header, cells, [False] * 3), words("caption.settings", game=game.title_in(words)))


def _in_force(material: Material, row: Row) -> list[str]:
    """A setting's label, its value in words, and both as they are typed."""
    study, words, setting = material.survey.study, material.words, row["setting"]
    game = study.game(row["game"])
    typed = f"{name_in(study, game.name, setting)}={row['value']}"
    return [game.label_of(setting, words), reading_in_words(game, setting, row["value"], words), typed]
