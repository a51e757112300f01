"""Run the cases and print a Markdown table. The exit status is 1 if a target is missed or two answers differ."""

import argparse
import compileall
import sys
from pathlib import Path

from benchmarks.listing import CASES
from benchmarks.sides import measure

_COLUMNS = ("Work", "Time", "Baseline", "Its time", "Ratio", "Peak memory", "Target", "Met")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description="Time probkit beside its baselines.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(CASES)}")
    names = parser.parse_args().cases or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"no case is called {', '.join(unknown)}. Choose from: {', '.join(CASES)}.")
    # pip compiled the baselines, but leaves an editable install as source, which may never be cached.
    compileall.compile_dir(Path(__file__).parent.parent / "probkit", quiet=1)
    _print_row(_COLUMNS)
    _print_row(["---"] * len(_COLUMNS))
    verdicts = [_run(name) for name in names]
    return int(any(verdict != "yes" for verdict in verdicts))


def _run(name):
    case, (ours, baseline) = CASES[name], measure(name)
    targets = dict(_targets(case, ours, baseline))
    verdict = "ANSWERS DIFFER" if not _agree(case, ours, baseline) else "yes" if all(targets.values()) else "NO"
    share = ours.seconds / baseline.seconds
    ratio = f"{_short(1 / share)}× as fast" if case.faster else f"{_short(share)}× the time" if case.share else ""
    times = _duration(ours.seconds), case.against, _duration(baseline.seconds)
    _print_row([case.work, *times, ratio, f"{ours.megabytes:.0f} MB", ", ".join(targets), verdict])
    return verdict


def _targets(case, ours, baseline):
    """Each target in words, and whether it is met."""
    if case.faster:
        yield f"at least {case.faster}×", baseline.seconds >= case.faster * ours.seconds
    if case.share:
        yield f"at most {case.share}×", ours.seconds <= case.share * baseline.seconds
    if case.seconds:
        yield f"under {case.seconds} s", ours.seconds < case.seconds
    if most := case.megabytes or (case.growth and case.growth * baseline.megabytes):
        yield f"under {most:.0f} MB", ours.megabytes < most


def _agree(case, ours, baseline):
    pairs = zip(ours.figures, baseline.figures, strict=True)
    return all(abs(one - two) <= case.tolerance for one, two in pairs)


def _short(number):
    return f"{number:,.0f}" if number >= 20 else f"{number:.1f}" if number >= 1 else f"{number:.2f}"


def _duration(seconds):
    return f"{_short(1000 * seconds)} ms" if seconds < 1 else f"{seconds:.1f} s"


def _print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    sys.exit(main())
