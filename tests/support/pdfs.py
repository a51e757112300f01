"""Reading back a PDF that probkit wrote."""

import pypdf


def pages(file):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(file).pages]
