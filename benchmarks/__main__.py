"""Run the cases and print Markdown tables. The exit status is 1 if a target is missed or two answers differ."""

import argparse
import itertools
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.cases import CASES, SECTIONS
from benchmarks.sides import YARDSTICK_SECONDS
from benchmarks.timing import ROOT, Failed, Timer, installed, measure

_COLUMNS = ("Work", "Time", "Baseline", "Its time", "Ratio", "Memory", "Target")
_MOST_SLOWDOWN = 1.2  # against another checkout


class Row(NamedTuple):
    name: str
    missed: bool
    seconds: float
    cells: list[str]


def main():
    options = _read_options()
    names = options.cases or list(CASES)
    try:
        with installed(ROOT) as ours:
            if options.against:
                with installed(options.against) as theirs:
                    rows = _print_comparison(names, ours, theirs)
            else:
                rows = _print_sections(names, ours, options.quick)
    except Failed as error:
        return f"A case failed:\n{error}"
    missed = [row.name for row in rows if row.missed]
    if missed:
        return f"Missed: {' '.join(missed)}"
    return 0


def _read_options():
    parser = argparse.ArgumentParser("python -m benchmarks", description="Time probkit beside its baselines.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(CASES)}")
    parser.add_argument("--quick", action="store_true", help="leave out the baselines that take 10 seconds or more")
    parser.add_argument(
        "--against", type=Path, metavar="FOLDER", help="time probkit beside another checkout of it, with no baselines"
    )
    options = parser.parse_args()
    unknown = [name for name in options.cases if name not in CASES]
    if unknown:
        parser.error(f"no case is called {', '.join(unknown)}. Choose from: {', '.join(CASES)}.")
    if options.against and not (options.against / "probkit" / "__init__.py").is_file():
        parser.error(f"{options.against} is not a checkout of probkit. Name the folder that holds its pyproject.toml.")
    return options


def _print_sections(names, installation, quick):
    """The tables of docs/speed.md."""
    rows = []
    for heading, cases in SECTIONS.items():
        chosen = [name for name in cases if name in names]
        if not chosen:
            continue
        print(f"## {heading}\n")
        _print_head(_COLUMNS)
        for _, sharing in itertools.groupby(chosen, lambda name: (CASES[name].work, CASES[name].baseline_name)):
            measured = [_beside_baseline(name, installation, quick) for name in sharing]
            worst = max(measured, key=lambda row: (row.missed, row.seconds))
            _print_cells(worst.cells)
            rows += measured
        print()
    return rows


def _beside_baseline(name, installation, quick):
    case = CASES[name]
    ours = Timer(name, "ours", installation)
    skipped = quick and case.slow_baseline
    baseline = Timer(name, "baseline", installation) if case.baseline and not skipped else None
    yardstick = Timer(name, "yardstick", installation) if case.seconds else None
    timers = [timer for timer in (ours, baseline, yardstick) if timer]
    measure(timers, passes=lambda: all(_targets(case, ours, baseline, yardstick).values()))

    targets = _targets(case, ours, baseline, yardstick)
    verdicts = [words if met else f"**MISSED: {words}**" for words, met in targets.items()]
    agrees = _agrees(case, ours.figures, baseline.figures if baseline else case.known_figures)
    if not agrees:
        verdicts.append("**THE ANSWERS DIFFER**")
    if skipped:
        verdicts.append("not checked")
    cells = [
        case.work,
        _duration(ours.seconds),
        case.baseline_name,
        _duration(baseline.seconds) if baseline else "",
        _ratio(case, ours, baseline, yardstick),
        f"{ours.megabytes:.0f} MB" if case.shows_memory else "",
        ", ".join(verdicts),
    ]
    return Row(name, not (agrees and all(targets.values())), ours.seconds, cells)


def _targets(case, ours, baseline, yardstick):
    """Each target in words, and whether it is met."""
    targets = {}
    if case.faster and baseline:
        targets[f"at least {case.faster}×"] = baseline.seconds >= case.faster * ours.seconds
    if case.share and baseline:
        targets[f"at most {case.share}×"] = ours.seconds <= case.share * baseline.seconds
    if case.seconds:
        most = case.seconds / YARDSTICK_SECONDS
        targets[f"at most {most:g}× ({case.seconds} s)"] = ours.seconds <= most * yardstick.seconds
    if case.megabytes:
        targets[f"under {case.megabytes} MB"] = ours.megabytes < case.megabytes
    if case.growth and baseline:
        most = case.growth * baseline.megabytes
        targets[f"under {most:.0f} MB"] = ours.megabytes < most
    return targets


def _ratio(case, ours, baseline, yardstick):
    if case.seconds:
        return f"{_short(ours.seconds / yardstick.seconds)}× `import pandas`"
    if case.faster and baseline:
        return f"{_short(baseline.seconds / ours.seconds)}× as fast"
    if case.share and baseline:
        return f"{_short(ours.seconds / baseline.seconds)}× the time"
    return ""


def _agrees(case, figures, right_figures):
    if right_figures is None:
        return True
    pairs = zip(figures, right_figures, strict=True)
    return all(abs(figure - right) <= case.tolerance for figure, right in pairs)


def _print_comparison(names, our_installation, their_installation):
    _print_head(("Case", "Time", "The other's time", "Ratio", "Memory", "The other's memory", "Verdict"))
    rows = []
    for name in names:
        rows.append(_beside_checkout(name, our_installation, their_installation))
        _print_cells(rows[-1].cells)
    return rows


def _beside_checkout(name, our_installation, their_installation):
    ours = Timer(name, "ours", our_installation)
    theirs = Timer(name, "ours", their_installation)

    def passes():
        return ours.seconds <= _MOST_SLOWDOWN * theirs.seconds

    try:
        measure([ours, theirs], passes)
    except Failed as error:
        if theirs.times or not ours.times:
            raise
        # Our first turn went well and theirs did not, as when a case times a newer feature.
        reason = str(error).strip().rpartition("\n")[2]
        return Row(name, False, ours.seconds, [name, "", "", "", "", "", f"not checked; the other fails: {reason}"])
    cells = [
        name,
        _duration(ours.seconds),
        _duration(theirs.seconds),
        f"{ours.seconds / theirs.seconds:.2f}× the time",
        f"{ours.megabytes:.0f} MB" if CASES[name].shows_memory else "",
        f"{theirs.megabytes:.0f} MB" if CASES[name].shows_memory else "",
        "fine" if passes() else "**SLOWER**",
    ]
    return Row(name, not passes(), ours.seconds, cells)


def _short(number):
    if number >= 20:
        return f"{number:,.0f}"
    return f"{number:.1f}" if number >= 1 else f"{number:.2g}"


def _duration(seconds):
    return f"{_short(1000 * seconds)} ms" if seconds < 1 else f"{seconds:.1f} s"


def _print_head(columns):
    _print_cells(columns)
    _print_cells(["---"] * len(columns))


def _print_cells(cells):
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    sys.exit(main())
