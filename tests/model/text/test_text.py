from hypothesis import given, settings
from hypothesis import strategies as st

from model import Document
from model.text.folding import fold
from model.text.passage import LINE_BREAK, MARK, SPACE, WINDOW_TOKENS, Passage, window_bounds

AWKWARD = st.text(
    st.sampled_from("停牌臺Ａa１1𠮷…㈱İ \n\u3000\u200b\x00\x02\ud800。，“") | st.characters(), max_size=700
)


def test_width_case_script_and_white_space_are_folded():
    assert fold("＊ＳＴ 蒼梧\n電子（６０３９７３）") == "*st苍梧电子(603973)"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(AWKWARD, AWKWARD)
def test_every_token_points_at_the_character_it_came_from(title, body):
    document = Document(title=title, body=body)
    passage = Passage.of(document)
    tokens = [index for index, token in enumerate(passage.text) if token != MARK]
    assert [fold(document.quote(passage.span(i, i + 1))) for i in tokens] == list(fold(title) + fold(body))
    assert passage.text.replace(MARK, "") == fold(title) + fold(body)
    assert passage.window_lengths.max() <= WINDOW_TOKENS


def test_a_span_keeps_the_breaks_inside_a_word():
    document = Document(body="自 2026\n年 7 月起停\n牌")
    passage = Passage.of(document)
    start = passage.text.index("2026")
    assert document.quote(passage.span(start, start + 7)) == "2026\n年 7 月"
    assert passage.gaps[[start, start + 4]].tolist() == [SPACE, LINE_BREAK]


def test_windows_end_at_a_sentence_rather_than_at_a_later_comma():
    assert list(window_bounds("甲" * 99 + "。" + "乙" * 50 + "," + "丙" * 100)) == [(0, 100), (100, 251)]


def test_a_thousands_separator_is_no_place_to_cut():
    assert next(window_bounds("甲" * 99 + "," + "乙" * 90 + "1,000" + "丙" * 100)) == (0, 100)


def test_text_without_punctuation_is_read_to_its_end():
    assert list(window_bounds("甲" * 450)) == [(0, 199), (199, 398), (398, 450)]


def test_an_excerpt_keeps_the_title_and_true_offsets():
    document = Document(title="标题", body="".join(word * 150 + "。" for word in "甲乙丙"))
    excerpt = Passage.of(document).excerpt([3])
    assert excerpt.text == f"{MARK}标题{MARK}{'丙' * 150}。"
    assert excerpt.span(4, 6).start == 302
