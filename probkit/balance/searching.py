"""Running a study's searches."""

from collections.abc import Iterator, Sequence

from probkit.balance import fairness
from probkit.balance.searches import Search, usual_search
from probkit.balance.survey import Survey
from probkit.study.games import Declaration
from probkit.study.tables import Row


def searches_of(game: Declaration) -> Iterator[Search]:
    declared: Sequence[Search] = game.searches()
    yield from declared
    covered = set() if game.own else {search.table for search in declared}
    for table in game.tables:
        if table.probes and table.name not in covered:
            yield usual_search(table)
        if table.even:
            yield fairness.search_of(table)


def searches_in(survey: Survey, only: Sequence[str] = ()) -> list[Search]:
    """``only`` may hold names of tables, or ids. Then no other table than theirs is searched."""
    searches = survey.remembered("searches", lambda: [one for game in survey.games for one in searches_of(game)])
    return [search for search in searches if not only or search.covers(only)]


def finding_rows(survey: Survey, only: Sequence[str] = ()) -> list[Row]:
    """The findings as a target sees them: each id by itself, though several may have one cause."""
    return [
        {"game": survey.table(search.table).game, "kind": cases[0].kind, "table": search.table, "id": id}
        | {"cases": len(cases), "size": cases[0].size}
        for search in searches_in(survey, only)
        for id, cases in search.findings(survey, survey.study.intended).items()
    ]
