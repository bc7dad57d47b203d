import subprocess
import sys
import zlib

import numpy as np
import pypdfium2 as pdfium
import pytest

from monitor.announcements.files import pdf
from monitor.announcements.files.pdf import pdf_text
from monitor.announcements.files.records import Unreadable
from monitor.announcements.pages import ocr
from monitor.announcements.pages.layout import text_of
from tests.monitor.drawn_pdfs import drawn_pdf, one_by_one, paragraph, photographed, picture, typed

LINES = ["证券代码：603998", "澄江精工股票自2026年3月19日起停牌，", "至多5个交易日。"]
TEXT = "\n".join(LINES)
NOTICE = paragraph(*LINES)
ENGLISH = ["Chengjiang Precision stops trading", "from 2026-03-19 for 5 days", "Code 603998"]
SCAN = photographed(paragraph(*ENGLISH, font="Latin"))
STAMP = typed("公告编号：2026-007", y=70)


@pytest.fixture
def without_the_extra(monkeypatch):
    monkeypatch.setattr(pdf, "find_spec", lambda name: None)


def refusal(content, **options):
    with pytest.raises(Unreadable) as caught:
        pdf_text(content, **options)
    return str(caught.value)


def in_passes(*tests):
    return "".join(one_by_one(line, 100 + 24 * row, only) for only in tests for row, line in enumerate(LINES))


@pytest.mark.parametrize(
    "drawing",
    [
        in_passes(bool),
        in_passes(lambda one: not one.isascii(), str.isascii),
        in_passes(str.isascii, lambda one: not one.isascii()),
        in_passes(lambda one: not one.isascii(), str.isascii, bool),
        NOTICE + typed("内部资料", 100, 300, 60, turn="0.7 0.7 -0.7 0.7"),
    ],
    ids=["lone characters", "digits last", "digits first", "drawn twice", "watermark"],
)
def test_the_text_is_the_same_however_it_was_drawn(drawing):
    assert pdf_text(drawn_pdf(drawing)) == TEXT


def test_a_value_filled_in_later_joins_its_line():
    drawing = paragraph("停牌日期：", "特此公告。") + typed("2026-03-19", 110)
    assert pdf_text(drawn_pdf(drawing)) == "停牌日期：2026-03-19\n特此公告。"


@pytest.mark.parametrize("turn", ["0 1 -1 0 842 0", "-1 0 0 -1 595 842", "0 -1 1 0 -300 800"])
def test_turned_text_inside_a_form_is_read_upright(turn):
    form = in_passes(lambda one: not one.isascii(), str.isascii)
    assert pdf_text(drawn_pdf(f"{turn} cm /Form Do", form=form, rotate=90)) == TEXT


def test_a_cell_of_two_lines_stays_whole():
    cells = typed("白塔投资") + typed("有限公司", y=116) + typed("2026年3", 120) + typed("月19日", 120, 116)
    assert "".join(pdf_text(drawn_pdf(cells)).split()) == "白塔投资有限公司2026年3月19日"


def test_furniture_goes_by_its_place_and_not_by_when_it_was_drawn():
    first = typed("7", 290, 810, 9) + paragraph("关于停牌的公告", "澄江精工股票代码为603")
    second = typed("8", 290, 810, 9) + paragraph("998，明日起停牌。") + typed("董事会办公室印发", y=40, size=9)
    assert pdf_text(drawn_pdf(first, second)) == "关于停牌的公告\n澄江精工股票代码为603\n998，明日起停牌。"


HEADINGS = ["证券代|码", "证券简|称", "停复牌类型", "停牌起始|日", "停牌|期间", "停牌终止日", "复牌日"]


def table(*rows):
    """A bar breaks a cell's line. Each cell is centred."""
    cells = (
        typed(part, 70 + 76 * column - len(part.encode("gbk")) * 2.5, 140 + 40 * row + 13 * at - 6.5 * breaks, 10)
        for row, texts in enumerate([HEADINGS, *rows])
        for column, text in enumerate(texts)
        for breaks in [text.count("|")]
        for at, part in enumerate(text.split("|"))
        if part
    )
    return drawn_pdf(typed("停复牌情况如下：") + "".join(cells) + typed("一、停牌原因", y=170 + 40 * len(rows)))


def test_each_day_of_a_halt_table_gets_its_heading():
    share = ["603998", "澄江精工", "A股 停牌", "2026/3/1|9", "", "-", "2026/3/20"]
    bond = ["113998", "澄江转债", "可转债债券|复牌", "", "", "2026/3/19", "2026/3/23"]
    assert pdf_text(table(share, bond)).split("\n") == [
        "停复牌情况如下：",
        "证券代码：603998；证券简称：澄江精工；停复牌类型：A股 停牌；停牌起始日：2026/3/19；复牌日：2026/3/20。",
        "证券代码：113998；证券简称：澄江转债；停复牌类型：可转债债券复牌；停牌终止日：2026/3/19；复牌日：2026/3/23。",
        "一、停牌原因",
    ]


@pytest.mark.parametrize("resumes", ["", "另行公告"])
def test_a_halt_table_without_a_day_of_resumption_is_left_as_it_is(resumes):
    text = pdf_text(table(["603998", "澄江精工", "A股 停牌", "2026/3/19", "", "2026/3/25", resumes]))
    assert "复牌日：" not in text and "2026/3/19 2026/3/25" in text


OUTLINES = "".join(f"{x} 700 m " + f"{x + 2} 712 l {x + 4} 700 l " * 8 + "f " for x in range(50, 500, 8))


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ([picture(SCAN) + STAMP + typed("本件与原件一致，" * 4, y=820)], "page 1 is scanned"),
        ([NOTICE, "/Form Do"], "page 2 is scanned"),
        (["".join(picture(SCAN[y : y + 16], y=y / 2, height=8) for y in range(160, 320, 16))], "page 1 is scanned"),
        ([STAMP + OUTLINES], "page 1 is scanned"),
        ([STAMP + paragraph(*LINES, font="Hidden")], "page 1 has a font that hides its characters"),
    ],
    ids=["stamped", "some pages", "in strips", "outlines", "unmapped font"],
)
def test_without_the_extra_a_page_that_cannot_be_read_is_refused_by_name(without_the_extra, pages, cause):
    assert refusal(drawn_pdf(*pages, form=picture(SCAN))) == f"{cause}; install the ocr extra to read it"


def test_backgrounds_seals_blank_sheets_and_searchable_scans_need_no_ocr(without_the_extra):
    pale = picture(np.maximum(SCAN, 225))
    red = picture(np.dstack([np.full_like(SCAN, 230), SCAN, SCAN]))
    searchable = picture(SCAN) + "3 Tr " + paragraph(*ENGLISH, font="Latin")
    warnings = []
    text = pdf_text(drawn_pdf(pale + NOTICE, red, picture(np.full((9, 9), 255)), searchable), warn=warnings.append)
    assert (text.split("\n"), warnings) == (LINES + ENGLISH, [])


def test_a_picture_that_is_not_read_beside_more_text_is_named():
    warnings = []
    drawing = picture(SCAN) + paragraph(*(f"{row}、{LINES[1]}" for row in range(9)), y=300)
    assert pdf_text(drawn_pdf(drawing), ocr=False, warn=warnings.append).count("停牌") == 9
    assert warnings == ["any writing in the pictures on page 1 is not read"]


@pytest.mark.network
def test_a_scan_is_read_in_its_place_with_what_is_typed_on_it():
    text = pdf_text(drawn_pdf(NOTICE, picture(SCAN) + STAMP, typed("特此公告。")))
    wanted = [*LINES, "公告编号：2026-007", *ENGLISH, "特此公告。"]
    assert text.replace(" ", "") == "\n".join(wanted).replace(" ", "")


@pytest.mark.network
def test_a_scan_in_which_ocr_sees_nothing_is_refused():
    assert refusal(drawn_pdf(picture(np.full((9, 9), 128)))) == "page 1 is scanned, and OCR cannot read it"


def recognised(monkeypatch, *looks):
    """Each look is what OCR sees of the page one way up: for each line, its score and its width."""

    def line(row, score, width):
        return ocr._Seen(str(row), score, np.array([[0, 0], [width, 0], [width, 30], [0, 30]]) + 50 * row)

    answers = iter(looks)
    monkeypatch.setattr(ocr, "_see", lambda pixels: [line(row, *one) for row, one in enumerate(next(answers, []))])
    lines = ocr.with_recognised(pdfium.PdfDocument(drawn_pdf(""))[0], [])
    return lines and "".join(map(text_of, lines))


def test_one_doubtful_line_spoils_a_scan_and_a_speck_does_not(monkeypatch):
    assert recognised(monkeypatch, [(1, 900)] * 9 + [(0.5, 60)]) == "012345678"
    assert recognised(monkeypatch, [(1, 900)] * 9 + [(0.5, 600)]) is None


@pytest.mark.parametrize("first_look", [[(0.4, 900)], [(1, 5)]], ids=["upside down", "sideways"])
def test_a_scan_that_lies_the_wrong_way_is_turned(monkeypatch, first_look):
    assert recognised(monkeypatch, first_look, [(1, 900)] * 3) == "012"


def test_a_page_whose_drawing_is_damaged_is_not_passed_over_in_silence():
    drawing, warnings = zlib.compress(NOTICE.encode(), 0), []
    text = pdf_text(drawn_pdf(drawing[:-60] + bytes(60)), warn=warnings.append)
    assert text.startswith(LINES[0]) and LINES[2] not in text
    assert warnings == ["is partly damaged, so text may be missing; download it again"]


def test_a_download_that_was_cut_short_is_refused():
    whole = drawn_pdf(NOTICE, NOTICE)
    assert refusal(whole[: whole.index(b"8 0 obj")] + b"trailer<</Root 1 0 R>>").startswith(
        "is a PDF that is cut short"
    )


@pytest.mark.parametrize(
    ("limit", "value", "pages", "cause"),
    [
        ("MAX_OCR_PAGES", 1, [picture(SCAN)] * 2, "its pages that need OCR are over the limit of 1"),
        ("MAX_TEXT_LENGTH", 50, [NOTICE] * 2, "its text is over the limit of 50 characters"),
        ("MAX_PAGE_SECONDS", 0.01, [typed("停牌") * 50_000], "a page takes over the limit of 0.01 CPU seconds"),
        ("MAX_MEMORY", 2**25, [zlib.compress(b" " * 2**26, 1)], "needs memory over the limit of 32 MiB"),
    ],
    ids=["scans", "text", "time", "memory"],
)
def test_a_pdf_past_a_limit_is_refused(monkeypatch, limit, value, pages, cause):
    monkeypatch.setattr(pdf, limit, value)
    assert cause in refusal(drawn_pdf(*pages))


def test_a_long_file_is_counted_before_it_is_read(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_TEXT_LENGTH", 50)
    content = drawn_pdf(picture(SCAN), *[NOTICE] * 100)
    assert refusal(content, ocr=False) == "its text is over the limit of 50 characters"


def test_the_caller_can_bound_the_time_and_turn_ocr_off():
    assert refusal(drawn_pdf(*[NOTICE] * 50), seconds=0.01) == "reading it takes over the limit of 0.01 seconds"
    assert refusal(drawn_pdf(picture(SCAN)), ocr=False) == "page 1 is scanned; OCR is turned off"


def test_typed_pages_load_no_ocr_and_no_pytorch():
    code = """if True:
        import sys
        from monitor.announcements.pages.reading import Limits, read
        print(read(sys.stdin.buffer.read(), Limits(9, 9, 99, 9, 2**30, 9, 9, 2**30, ""), print).count("停牌"))
        print(sorted({"cv2", "numpy", "onnxruntime", "rapidocr", "torch"} & sys.modules.keys()))"""
    child = subprocess.run([sys.executable, "-c", code], input=drawn_pdf(NOTICE), capture_output=True, check=True)
    assert child.stdout == b"1\n[]\n"
