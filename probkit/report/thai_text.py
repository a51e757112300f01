"""Making a PDF's Thai text searchable.

Typst labels each glyph with the whole syllable that it first stood in, and repeats a syllable whose tone mark is
raised. The page looks right, but copied text is garbled. So each Thai glyph and syllable is labelled anew, with its
own letters.
"""

import functools
import io
import re
from typing import Any

from fontTools.ttLib import TTFont

from probkit.charts.fonts import THAI_FAMILY, Faces

_SYLLABLE = re.compile(rb"/ActualText<FEFF0E\w+>>>BDC( 0 Tr(/\w+) .*?T[Jj]\s+EMC)", re.DOTALL)
_STRING = re.compile(rb"\((?:\\.|[^\\)])*\)|<\w+>", re.DOTALL)
_RING_WITH_TONE = {  # the glyphs whose names hold no code points
    "nikhahit_maiEkthai": "0E4D0E48",
    "nikhahit_maiThothai": "0E4D0E49",
    "nikhahit_maiTrithai": "0E4D0E4A",
    "nikhahit_maiChattawathai": "0E4D0E4B",
}
Labels = dict[str, str]  # by a glyph's number, its code points; all in hexadecimal


def with_plain_thai(pdf: bytes, faces: Faces) -> bytes:
    from pypdf import PdfWriter

    writer = PdfWriter(clone_from=io.BytesIO(pdf))
    writer.pdf_header = pdf.split(b"\n", 1)[0]
    letters = {outline: text for file in faces for outline, text in _thai_glyphs(TTFont(file, lazy=True))}
    relabelled: dict[int, Labels] = {}
    pages: Any = writer.pages
    for page in pages:
        used = page["/Resources"].get("/Font", {})
        fonts = {name: font for name, font in used.items() if THAI_FAMILY.replace(" ", "") in font["/BaseFont"]}
        for font in fonts.values():
            relabelled[font.idnum] = relabelled.get(font.idnum) or _relabel(font, letters)
        labels = {name.encode(): relabelled[font.idnum] for name, font in fonts.items()}
        page["/Contents"].set_data(_SYLLABLE.sub(functools.partial(_respelt, labels), page["/Contents"].get_data()))
    stream = io.BytesIO()
    writer.write(stream)
    return stream.getvalue()


def _respelt(fonts: dict[bytes, Labels], syllable: re.Match[bytes]) -> bytes:
    """A syllable, or a part of one, labelled with the letters that it draws."""
    from pypdf.generic import read_object

    if syllable[2] not in fonts:
        return syllable[0]
    strings: list[Any] = [read_object(io.BytesIO(string), None) for string in _STRING.findall(syllable[1])]
    glyphs = re.findall("....", "".join(string.original_bytes.hex().upper() for string in strings))
    text = "".join(fonts[syllable[2]].get(glyph, "") for glyph in glyphs)
    text = re.sub("0E4D(0E4[89AB])?0E32", r"\g<1>0E33", text)  # the font draws this vowel as two other letters
    return b"/ActualText<FEFF%s>>>BDC%s" % (text.encode(), syllable[1])


def _outline(font: TTFont, glyph: str) -> tuple[object, ...]:
    return tuple(font["glyf"][glyph].getCoordinates(font["glyf"])[0])


def _thai_glyphs(font: TTFont) -> list[tuple[object, str]]:
    """Each Thai glyph's outline, and the code points in its name, such as uni0E48.small."""
    found: list[tuple[object, str]] = []
    for glyph in font.getGlyphOrder():
        name = glyph.partition(".")[0]
        if name in _RING_WITH_TONE or name.startswith("uni0E"):
            found.append((_outline(font, glyph), _RING_WITH_TONE.get(name) or name.removeprefix("uni")))
    return found


def _relabel(font: Any, letters: dict[object, str]) -> Labels:
    """The embedded font has lost its glyphs' names, so they are known by their outlines."""
    embedded = TTFont(io.BytesIO(font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"].get_data()))
    table = font["/ToUnicode"].get_data().decode()
    start = re.search(r"\d+ beginbfchar", table)
    end = table.rfind("endbfchar") + len("endbfchar")
    if not start:
        return {}
    labels = dict(re.findall(r"<(\w{4})> <(\w+)>", table[start.start() : end]))
    for number, glyph in enumerate(embedded.getGlyphOrder()):
        text = letters.get(_outline(embedded, glyph))
        if text:
            labels[f"{number:04X}"] = text
    entries = "\n".join(f"1 beginbfchar\n<{code}> <{text}>\nendbfchar" for code, text in sorted(labels.items()))
    font["/ToUnicode"].set_data((table[: start.start()] + entries + table[end:]).encode())
    return labels
