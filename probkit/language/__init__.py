"""Words and number formats for English, German and Thai."""

import functools
import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from probkit.base.readers import keyword
from probkit.base.registry import registered

LANGUAGES = ("en", "de", "th")
read_language = keyword("language", *LANGUAGES)


@functools.cache
def catalog(lang: str) -> dict[str, str]:
    """The toolkit's phrases and those of each built-in game, by "section.key"."""
    return {key: phrase for file in phrase_files(lang) for key, phrase in phrases_in(file).items()}


def phrase_files(lang: str) -> list[Path]:
    """The files called LANG.toml or TOPIC.LANG.toml, here and in each game's phrases folder."""
    games = [Path(game.folder, "phrases") for game in registered().games]
    files = [file for folder in (Path(__file__).parent, *games) for file in folder.iterdir()]
    return [file for file in files if file.name.split(".")[-2:] == [lang, "toml"]]


def phrases_in(file: Path) -> dict[str, str]:
    sections = tomllib.loads(file.read_text(encoding="utf-8"))
    return {f"{section}.{key}": phrase for section, phrases in sections.items() for key, phrase in phrases.items()}


@dataclass(frozen=True)
class Words:
    """``words("format.points", value=4)`` fills in a phrase. ``typeset`` text never breaks before a per cent sign."""

    lang: str = "en"
    typeset: bool = False

    def __call__(self, key: str, /, **values: object) -> str:
        return catalog(self.lang)[key].format(**values)

    def has(self, key: str) -> bool:
        return key in catalog(self.lang)

    def term(self, section: str, name: object) -> str:
        """Our word for a name that we know, and any other name as it is."""
        return catalog(self.lang).get(f"{section}.{name}", str(name))

    def change(self, name: str, value: object) -> str:
        """A change to a study, as advice names it. The app has its own words for this, and for a table."""
        return f"{name}={value}"

    def table(self, name: str) -> str:
        return name

    def number(self, value: float, digits: int = 2, sign: bool = False) -> str:
        if math.isnan(value):
            return "–"
        rounded = round(value + math.copysign(1e-11, value), digits) + 0  # a half goes up, whatever the float's noise
        text = f"{rounded:{'+' if sign and rounded else ''},.{digits}f}"
        text = text.translate({ord(","): self("format.thousands"), ord("."): self("format.point")})
        return text.replace("-", "−") if self.typeset else text

    def mean(self, value: float, digits: int = 2) -> str:
        """One below 0.1 gets more decimals, so that it keeps two digits that say something."""
        further = sum(1e-6 < abs(value) < 10.0**-place for place in range(digits - 1, 4))
        return self.number(value, digits + further)

    def share(self, chance: float, digits: int = 1) -> str:
        """A chance in per cent, without the sign. It shows 0 or 100 only if that is exactly so."""
        least = 10**-digits
        if 0 < 100 * chance < least / 2:
            return f"<{self.number(least, digits)}"
        if 1e-13 < 100 * (1 - chance) < least / 2:
            return f">{self.number(100 - least, digits)}"
        return self.number(100 * chance, digits)

    def percent(self, chance: float, digits: int = 1) -> str:
        text = self("format.percent", value=self.share(chance, digits))
        return text.replace(" ", "\u00a0") if self.typeset else text

    def points(self, change: float) -> str:
        """The size of a change in a chance."""
        return self("format.points", value=self.share(abs(change)))

    def join(self, items: Iterable[object], last: str = "and") -> str:
        *firsts, final = map(str, items)
        return self(f"format.{last}", firsts=self("format.comma").join(firsts), last=final) if firsts else final


def capital(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]
