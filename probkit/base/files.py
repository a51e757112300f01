"""Reading a user's file, and writing files whole or not at all."""

import contextlib
import os
import shutil
import stat
import threading
import uuid
from collections.abc import Collection, Mapping
from pathlib import Path

from probkit.base.errors import InputError, hint, shown
from probkit.base.limits import Limit

PathLike = str | os.PathLike[str]

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")

_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a Word, Excel or zip file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"{\\rtf": "rich text (RTF)",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_ANY_MAY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_WRITING = threading.Lock()  # a call that fails takes back its files and folders, which must not hit another call


def path_of(file: PathLike, what: str = "a file") -> Path:
    if not isinstance(file, str | os.PathLike) or not str(file).strip():
        raise InputError(f"expected the name of {what}, not {shown(file)}.")
    try:
        return Path(file).expanduser()
    except RuntimeError:  # no home folder of that name, as in Word's ~$study.toml
        return Path(file)


def read_bytes(path: Path, limit: Limit, *, endings: Collection[str], if_missing: str, if_large: str) -> bytes:
    """The file's content. For a mistyped name, the nearest file with one of the ``endings`` is offered."""
    try:
        with path.open("rb") as stream:
            content = stream.read(limit.most + 1)
            size = max(os.fstat(stream.fileno()).st_size, len(content))  # a pipe has no size
    except (FileNotFoundError, NotADirectoryError):
        neighbours = [other.name for other in path.parent.glob("*") if other.suffix.lower() in endings]
        raise InputError(f"there is no such file. {hint(path.name, neighbours)}" + if_missing) from None
    except (OSError, ValueError) as error:
        raise InputError(f"the file cannot be read: {getattr(error, 'strerror', error)}.") from None
    limit.check(size, if_large)
    return content


def encoding_of(content: bytes, candidates: Collection[str]) -> str:
    """The likeliest of the ``candidates``. Where none fits it is UTF-8, in which the caller then meets the fault."""
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=candidates, no_match_encoding=None, compat_names=False
    )
    return found["encoding"] or "utf-8"


def document_kind(content: bytes) -> str | None:
    """What to call a file that is no plain text, such as "a PDF"."""
    return next((kind for signature, kind in _SIGNATURES.items() if content.startswith(signature)), None)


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
            _check_replaceable(target, str(path))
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


def _check_replaceable(target: Path, name: str) -> None:
    """Renaming a draft over a file asks only the folder's permission, so the file's own is checked here."""
    if target.is_dir():
        raise InputError(f"{name} is a folder. Give the name of a file.")
    if not target.exists():
        return
    is_read_only = not target.stat().st_mode & _ANY_MAY_WRITE  # which os.access does not hold against root
    if is_read_only or not os.access(target, os.W_OK):
        raise InputError(f"cannot write {name}: it is read-only. Allow writing to it, or use another file.")


def _restore(backups: Mapping[Path, Path | None]) -> None:
    for path, backup in backups.items():
        with contextlib.suppress(OSError):
            if backup:
                backup.replace(path)
            else:
                path.unlink()
