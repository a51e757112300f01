"""The commands that belong to no game: their options, and the function that each calls."""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from probkit.base.errors import InputError
from probkit.base.files import write_files
from probkit.cli.output import deliver
from probkit.cli.parsing import Parser
from probkit.study.starter import starter_text, starters

Arguments = Sequence[str]


def init(parser: Parser, arguments: Arguments) -> int:
    parser.add_argument("file", nargs="?", default="study.toml", metavar="FILE", help="(default: study.toml)")
    parser.option("from", "NAME", "start from this game in formulas, in place of the built-in study", dest="starter")
    parser.switch("list", "name the starters")
    options = parser.read(arguments)
    if options.list:
        print("\n".join(f"{name:7}{about}" for name, about in starters().items()))
        return 0
    file = Path(options.file)
    text = starter_text(options.starter)
    if os.path.lexists(file.expanduser()):
        raise InputError(f"{file} exists, and init never overwrites. Give another name, as in: probkit init other.toml")
    write_files({file: text.encode()})
    print(f"Wrote {file}. Edit it, then try: probkit findings {file}")
    return 0


def rules(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.in_force import rules_in_force

    parser.study()
    parser.game()
    parser.output(chart=False)
    options = parser.read(arguments)
    deliver(
        options,
        lambda: rules_in_force(
            parser.study_from(options.study), rules=options.rule, game=options.game, lang=options.lang
        ),
    )
    return 0


def findings(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.findings import findings as search

    parser.study()
    parser.game()
    parser.switch("every", "every case, and not only the most telling one of each finding")
    parser.trials()
    parser.output()
    o = parser.read(arguments)
    deliver(o, lambda: search(parser.study_from(o.study), game=o.game, every=o.every, lang=o.lang, **_shared(o)))
    return 0


def rulings(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance import comparing

    parser.study()
    parser.trials()
    parser.output()
    o = parser.read(arguments)
    deliver(o, lambda: comparing.rulings(parser.study_from(o.study), **_shared(o)))
    return 0


def compare(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance import comparing

    parser.add_argument("before", nargs="?", metavar="A", help="a study file (default: the built-in study)")
    parser.add_argument("after", nargs="?", metavar="B", help="another (default: A); --rule applies to this one")
    parser.rules()
    parser.game()
    parser.trials()
    parser.output()
    o = parser.read(arguments)
    before = parser.study_from(o.before)
    after = o.after and parser.study_from(o.after)
    deliver(o, lambda: comparing.compare(before, after, game=o.game, **_shared(o)))
    return 0


def _shared(options: Namespace) -> dict[str, Any]:
    """The keywords that every balancing tool takes."""
    return {"rules": options.rule, "simulate": options.simulate, "rng": options.seed}


def targets(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.targets import targets as test

    parser.study()
    parser.trials()
    parser.output()
    o = parser.read(arguments)
    tested = deliver(o, lambda: test(parser.study_from(o.study), **_shared(o)))
    return int(not tested["met"].all())


def tune(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance import tuning

    parser.vary(required=True)
    parser.trials()
    parser.study()
    parser.output()
    parser.workers()
    o = parser.read(arguments)
    how = {"vary": o.vary, "workers": o.workers, **_shared(o)}
    return int(not deliver(o, lambda: tuning.tune(parser.study_from(o.study), **how))["met"].all())
