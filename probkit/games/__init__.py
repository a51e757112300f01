"""The games that come with probkit, one folder each. The toolkit knows them through this list alone."""

from typing import TYPE_CHECKING

from probkit.base.registry import BuiltInGame, Registry
from probkit.games import herz, qin

if TYPE_CHECKING:
    from probkit.study.games import Declaration


def _qin() -> "Declaration":
    from probkit.games.qin.declaration import GAME

    return GAME


def _herz() -> "Declaration":
    from probkit.games.herz.declaration import GAME

    return GAME


def _read_written_game(name: object, keys: object) -> "Declaration":
    from probkit.games.written.declaration import read_game

    return read_game(name, keys)


REGISTRY = Registry(
    games=(
        BuiltInGame("qin", qin.__path__[0], qin.SUMMARIES, _qin),
        BuiltInGame("herz", herz.__path__[0], herz.SUMMARIES, _herz),
    ),
    read_written_game=_read_written_game,
    written_folder=f"{__path__[0]}/written",
)
