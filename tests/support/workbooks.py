"""Small xlsx files for tests."""

import io
import zipfile

import openpyxl


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([cell or None for cell in row])
    change(book.active)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def repacked(content, change, parts="worksheets/"):
    """The workbook with ``change`` made to the XML of each part that has ``parts`` in its name."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if parts in name else old.read(name))
    return stream.getvalue()
