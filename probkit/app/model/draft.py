"""The text being edited, with its history and the file that it belongs to."""

import codecs
import os
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from probkit.app.model.reading import CheckedText, Games, read
from probkit.base import limits
from probkit.base.errors import InputError, located, shown
from probkit.base.files import path_of, write_files
from probkit.base.readers import fold
from probkit.base.records import entries_of
from probkit.base.registry import built_in_names
from probkit.study.files import SPLIT_THE_STUDY, content_of, decoded
from probkit.study.model import Study
from probkit.study.syntax import parsed

_PAUSE = 1.5  # seconds without a keystroke that end one step of undo
_MOST_STEPS = 500


class ChangedOnDisk(Exception):
    """Someone else has written the file since it was read."""


@dataclass(eq=False)
class Home:
    """Where a text is kept. A starter has no file until it is saved."""

    kept: str  # the text that closing the app would not lose
    file: Path | None = None
    on_disk: bytes | None = None  # the file as it was last read or written
    study: object = field(default_factory=object)  # the same for all versions of one study


class Version(NamedTuple):
    text: str
    home: Home


def text_of(content: bytes) -> str:
    """A study's bytes as text with plain line ends."""
    limits.FILE_BYTES.check(len(content), SPLIT_THE_STUDY)
    return decoded(content).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")


def _bytes_in(file: Path) -> bytes | None:
    with located(file.name):
        return content_of(file) if file.exists() else None


def _home_in(file: Path, starter: str) -> Home:
    content = _bytes_in(file)
    with located(file.name):
        return Home(starter if content is None else text_of(content), file, content)


def _may_be_a_study(file: Path) -> bool:
    """A study with mistakes is one. Another program's TOML file is not."""
    try:
        keys = set(map(fold, parsed(_home_in(file, "").kept)))
    except InputError:
        return True
    return not keys or bool(keys & {*entries_of(Study), *built_in_names()})


class Draft:
    def __init__(self, text: str, games: Games = (), home: Home | None = None) -> None:
        self.games = games
        self._now = Version(text, home or Home(text))
        self._folders = {Path.cwd(), *([self.home.file.parent] if self.home.file else [])}
        self._past: list[Version] = []
        self._future: list[Version] = []
        self._typing: tuple[object, float] = (None, 0.0)  # where the last keystroke went, and when
        self._checked = read(text, games)
        self._good = self._checked if self._checked.study else None

    @classmethod
    def open(cls, name: str, starter: str, games: Games = ()) -> Self:
        """The file's text, mistakes and all. If there is no such file yet, the starter, which Save writes there."""
        home = _home_in(path_of(name).absolute(), starter)
        return cls(home.kept, games, home)

    @property
    def text(self) -> str:
        return self._now.text

    @property
    def home(self) -> Home:
        return self._now.home

    @property
    def unsaved(self) -> bool:
        return self.text != self.home.kept

    @property
    def checked(self) -> CheckedText:
        if self._checked.text != self.text:
            self._checked = read(self.text, self.games)
            self._good = self._checked if self._checked.study else self._good
        return self._checked

    @property
    def good(self) -> CheckedText | None:
        """The last text that was a valid study."""
        return self.checked if self.checked.study else self._good

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def studies_at_hand(self) -> list[Path]:
        """Those in the folder where the app was started, and in that of its first study. No link leads out of them."""
        folders = {folder.resolve() for folder in self._folders}
        files = (file for folder in folders for file in folder.glob("*.[tT][oO][mM][lL]"))
        inside = (file for file in files if file.is_file() and file.resolve().parent in folders)
        return sorted(filter(_may_be_a_study, inside), key=lambda file: (file.name.casefold(), file))

    def has_changed_on_disk(self) -> bool:
        return self.home.file is not None and _bytes_in(self.home.file) not in (self.home.on_disk, None)

    def change(self, text: str, typed_in: object = None) -> None:
        """A run of keystrokes that are ``typed_in`` one place is undone together."""
        if text == self.text:
            return
        place, when = self._typing
        if typed_in is not None and typed_in == place and time.monotonic() - when < _PAUSE:
            self._now = Version(text, self.home)
        else:
            self._step(Version(text, self.home))
        self._typing = typed_in, time.monotonic()

    def start_over(self, text: str) -> None:
        """Another study, which Save must not write over this one's file."""
        unwritten = self.home.file if self.home.on_disk is None else None
        self._step(Version(text, Home(text, unwritten)))
        self._good = None

    def switch_to(self, file: Path) -> None:
        """One of the studies at hand, which Save then writes to."""
        if file not in self.studies_at_hand():
            raise InputError(f"{file.name} is no longer in this folder.")
        home = _home_in(file, "")
        self._step(Version(home.kept, home))
        self._good = None

    def take_upload(self, content: bytes, name: str) -> None:
        """A browser does not say where a file lies. One of the same name and content among those at hand is it."""
        for file in self.studies_at_hand():
            if file.name == name and _bytes_in(file) == content:
                return self.switch_to(file)
        with located(name):
            return self.start_over(text_of(content))

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def save(self, overwrite: bool = False) -> None:
        """Write the whole text, or nothing. Unless ``overwrite``, a file that has changed on disk is left alone."""
        home = self.home
        assert home.file is not None
        if not overwrite and self.has_changed_on_disk():
            raise ChangedOnDisk
        self._write(home.file)

    def save_as(self, name: str) -> None:
        """Save a study that has no file yet, in the folder where the app was started."""
        name = name.strip() if name.strip().lower().endswith(".toml") else f"{name.strip()}.toml"
        if name.startswith((".", "~")) or not name.isprintable() or set(name) & set('/\\:*?"<>|'):
            raise InputError(f"give a plain file name, such as study.toml; not {shown(name)}.")
        file = Path(name).absolute()
        if os.path.lexists(file):
            raise InputError(f"{name} exists already. Choose another name.")
        self._write(file)

    def load_from_disk(self) -> None:
        """Take up the file as it is. Undo brings back the text from before, which knows nothing of this version."""
        if self.home.file:
            home = replace(_home_in(self.home.file, self.text), study=self.home.study)
            self._step(Version(home.kept, home))

    def _write(self, file: Path) -> None:
        """With the line ends and the byte-order mark that the file had."""
        home = self.home
        windows = b"\r" in (home.on_disk or b"")
        encoding = "utf-8-sig" if (home.on_disk or b"").startswith(codecs.BOM_UTF8) else "utf-8"
        content = (self.text.replace("\n", "\r\n") if windows else self.text).encode(encoding, errors="replace")
        write_files({file: content})
        home.file = file
        home.kept = self.text
        home.on_disk = content
        self._typing = (None, 0.0)

    def _step(self, version: Version) -> None:
        self._past = [*self._past[-_MOST_STEPS:], self._now]
        self._now = version
        self._future = []
        self._typing = (None, 0.0)

    def _travel(self, towards: list[Version], behind: list[Version]) -> None:
        if towards:
            behind.append(self._now)
            self._good = self._good if towards[-1].home.study is self.home.study else None
            self._now = towards.pop()
            self._typing = (None, 0.0)
