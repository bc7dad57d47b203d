"""PDFs in which a test chooses each thing's place, and the order of drawing. No font is embedded."""

import zlib

import numpy as np
import pypdfium2 as pdfium

WIDTH, HEIGHT = 595, 842
_CHINESE = "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>"
_UNNAMED = "/Subtype/CIDFontType2/BaseFont/Hidden/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
_FONTS = (
    f"/Song<</Type/Font/Subtype/Type0/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font{_CHINESE}/W[1 95 500]>>]>>"
    f"/Hidden<</Type/Font/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Type/Font{_UNNAMED}>>]>>"
    "/Latin<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
)


def typed(text, x=50, y=100, size=12, font="Song", turn="1 0 0 1"):
    """`y` counts from the top."""
    written = text.encode("ascii" if font == "Latin" else "utf-16-be").hex()
    return f"BT /{font} {size} Tf {turn} {x} {HEIGHT - y} Tm <{written}> Tj ET\n"


def paragraph(*lines, y=100, font="Song"):
    return "".join(typed(line, y=y + 24 * row, font=font) for row, line in enumerate(lines))


def one_by_one(line, y=100, only=lambda character: True):
    """Each character as an object of its own."""
    places = np.cumsum([50, *(6 if character.isascii() else 12 for character in line)])
    return "".join(typed(one, x, y) for one, x in zip(line, places, strict=False) if only(one))


def picture(pixels, x=0, y=0, width=WIDTH, height=HEIGHT):
    """Of grey pixels, or of red, green and blue ones."""
    rows, columns, *colours = pixels.shape
    data = zlib.compress(pixels.astype(np.uint8).tobytes(), 1).hex()
    head = f"/W {columns} /H {rows} /BPC 8 /CS /{'RGB' if colours else 'G'} /F [/AHx /Fl]"
    return f"q {width} 0 0 {height} {x} {HEIGHT - y - height} cm BI {head} ID {data}> EI Q\n"


def photographed(drawing):
    """The grey pixels of a page. Only the Latin font has shapes on every machine."""
    return pdfium.PdfDocument(drawn_pdf(drawing))[0].render(scale=2, grayscale=True).to_numpy().copy()


def drawn_pdf(*pages, rotate=0, form=""):
    """Each page is a drawing, or the deflated bytes of one. `/Form Do` in it draws `form`."""

    def stream(drawing, entries=""):
        data = (drawing if isinstance(drawing, bytes) else zlib.compress(drawing.encode(), 1)).decode("latin-1")
        return f"<<{entries}/Filter/FlateDecode/Length {len(data)}>>stream\n{data}\nendstream"

    box, kids = f"[0 0 {WIDTH} {HEIGHT}]", " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Font<<{_FONTS}>>/XObject<</Form 4 0 R>>>>",
        stream(form, f"/Subtype/Form/BBox{box}/Resources 3 0 R"),
    ]
    for drawing in pages:
        page = f"/Type/Page/Parent 2 0 R/MediaBox{box}/Rotate {rotate}/Resources 3 0 R"
        objects += [f"<<{page}/Contents {len(objects) + 2} 0 R>>", stream(drawing)]
    parts = ["%PDF-1.4\n", *(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))]
    *starts, end = np.cumsum(list(map(len, parts)))
    index = f"xref\n0 {len(parts)}\n0000000000 65535 f \n" + "".join(f"{start:010} 00000 n \n" for start in starts)
    trailer = f"trailer<</Size {len(parts)}/Root 1 0 R>>\nstartxref\n{end}\n%%EOF\n"
    return "".join([*parts, index, trailer]).encode("latin-1")
