"""Writing files whole or not at all."""

import contextlib
import os
import shutil
import threading
import uuid
from collections.abc import Collection, Mapping
from pathlib import Path

from probkit.base.errors import InputError, shown

PathLike = str | os.PathLike[str]

_WRITING = threading.Lock()  # a call that fails takes back its files and folders, which must not hit another call


def kind_of(file: PathLike, kinds: Collection[str]) -> str:
    """The file's ending, which must be one of ``kinds``."""
    kind = Path(file).suffix.lower().removeprefix(".")
    if kind not in kinds:
        endings = ", ".join(f".{kind}" for kind in kinds)
        raise InputError(f"cannot tell what to write to {shown(str(file))}. End the name with one of {endings}.")
    return kind


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write all the files, or leave every one as it was. Missing folders are made."""
    with _WRITING:
        _write_all(contents)


def _write_all(contents: Mapping[Path, bytes]) -> None:
    drafts: dict[Path, Path] = {}
    backups: dict[Path, Path | None] = {}
    folders: list[Path] = []  # those made here, the deepest first
    path = Path()
    try:
        for path, content in contents.items():
            target = path.expanduser().resolve()
            if target.is_dir():
                raise InputError(f"{path} is a folder. Give the name of a file.")
            folders[:0] = [folder for folder in target.parents if not folder.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".probkit-{uuid.uuid4().hex}.tmp")
            drafts[target].write_bytes(content)
        for path, draft in drafts.items():
            backup = None
            if path.exists():
                shutil.copymode(path, draft)
                backup = shutil.copy2(path, draft.with_suffix(".old"))
            backups[path] = Path(backup) if backup else None
            draft.replace(path)
    except BaseException as error:
        _restore(backups)
        if isinstance(error, OSError):
            reason = "a part of its path is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"cannot write {path}: {reason}. Choose another place, or close the file.") from None
        raise
    finally:
        for draft in drafts.values():
            for leftover in (draft, draft.with_suffix(".old")):
                with contextlib.suppress(OSError):
                    leftover.unlink()
        for folder in folders:
            with contextlib.suppress(OSError):
                folder.rmdir()  # only if nothing came to be written in it


def _restore(backups: Mapping[Path, Path | None]) -> None:
    for path, backup in backups.items():
        with contextlib.suppress(OSError):
            if backup:
                backup.replace(path)
            else:
                path.unlink()
