"""Reading back a PDF that probkit wrote, with the engine that Chrome shows it in."""

import pypdfium2


def pages(file):
    with pypdfium2.PdfDocument(file) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def pictures(file):
    """How many there are that are made of pixels."""
    with pypdfium2.PdfDocument(file) as pdf:
        return sum(len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) for page in pdf)
