import itertools
import random
import shutil

import pytest
import torch

from model import DEFAULT_MODEL, Document, Extractor, ModelError
from model.network.screen.crf import Crf
from model.network.screen.spotter import Spotter
from model.runtime.folder import SCREEN_FILE, SCREEN_WEIGHTS_FILE
from model.runtime.screen import Screen
from model.text.clauses import any_of, clauses_around
from model.training import Notice, screen_folder, write_notices
from model.training.generator import generate
from model.training.screen.cues import choose_cues
from tests.model.tiny import NOTICES

QUIET = "第{}条 双方应当按照约定的进度交付设备，并在验收合格后结清相应款项。\n"
CUED = "本次股权转让不构成重大资产重组，标的公司的英文名称及第{}项品名见附件。\n"
HALT = "证券代码：600991。因筹划重大事项，本公司股票自2027年3月9日开市起停牌。\n"


def lines(template, count):
    return "".join(template.format(number) for number in range(count))


def finished(extractor, document):
    reading = extractor.begin(document)
    while reading.result is None:
        extractor.advance([reading])
    return reading


def essentials(results):
    return [[(event.type, event.arguments) for event in result.events] for result in results]


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_the_crf_gives_all_paths_a_total_probability_of_one_whatever_the_padding(length):
    torch.manual_seed(length)
    crf = Crf(3)
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    paths = torch.tensor([[*path, 0, 0] for path in itertools.product(range(3), repeat=length)])
    emissions = (5 * torch.randn(1, length + 2, 3)).expand(len(paths), -1, -1)
    real = (torch.arange(length + 2) < length).expand_as(paths)
    assert crf.log_likelihood(emissions, paths, real).exp().sum().item() == pytest.approx(1, abs=1e-4)
    likeliest = paths[crf.log_likelihood(emissions, paths, real).argmax()]
    assert crf.best_tags(emissions, real)[0, :length].tolist() == likeliest[:length].tolist()


def test_a_windows_chance_does_not_depend_on_its_batch():
    torch.manual_seed(0)
    spotter, texts = Spotter().eval(), ["\x02", "\x02停牌", "\x02" + QUIET * 4, "\x02" + HALT]
    assert spotter.chances(texts) == pytest.approx([spotter.chances([text])[0] for text in texts], rel=1e-3)


def test_cues_follow_the_clauses_and_shun_what_ordinary_text_has():
    clauses = [f"公司{name}质押" for name in "甲乙丙丁戊己"]
    assert choose_cues(clauses, ["公司召开会议"] * 10) == ["质押"]
    assert choose_cues(clauses, ["公司召开会议"] * 10, given=["解押", "会议"]) == ["解押", "质押"]


def test_a_common_word_is_not_made_a_cue_for_a_few_stray_clauses():
    clauses = [f"{name}质押" for name in "甲乙丙丁戊己庚辛壬癸" * 50] + [f"{name}证券" for name in "子丑寅卯"]
    assert {"质押", "证券"}.intersection(choose_cues(clauses, ["证券代码", "召开会议"] * 10)) == {"质押"}


@pytest.mark.parametrize(
    ("window", "reach", "clauses"),
    [
        ("\x02一二三四质押五六七八", 2, ["三四质押五六"]),
        ("\x02质押。另有解除质押;完", 9, ["质押。", "另有解除质押;"]),
        ("\x02甲质押乙质押丙丁戊", 2, ["甲质押乙质押丙丁"]),
        ("\x02甲。质押。乙", None, ["\x02甲。质押。乙"]),
        ("\x02召开会议", None, []),
    ],
)
def test_the_spotter_reads_the_clause_around_a_cue_or_for_a_released_screen_the_window(window, reach, clauses):
    assert [window[start:end] for start, end in clauses_around(window, any_of(["质押", "质权"]), reach)] == clauses


def test_a_repeated_clause_is_screened_once_whatever_its_numbers():
    screen, asked = Screen.read(DEFAULT_MODEL), []
    chances = screen.spotter.chances
    screen.spotter.chances = lambda texts: asked.extend(texts) or chances(texts)
    assert screen.passes(["自3月9日起上市", "的上市规则", "自4月8日起上市"]) == [True, False, True]
    assert (screen.passes(["的上市规则"]), len(asked)) == ([False], 2)


def test_text_without_a_cue_is_done_before_any_network_runs(shipped):
    reading = shipped.begin(Document(title="关于签订供货合同的公告", body=lines(QUIET, 200)))
    assert (reading.result.events, reading.windows_without_cue) == ((), reading.windows)


def test_bert_is_spared_ordinary_text_with_cues_and_still_finds_the_halt_within_it(shipped):
    reading = finished(shipped, Document(title="关于出售资产的公告", body=lines(CUED, 1500) + HALT + lines(CUED, 100)))
    (event,) = reading.result.events
    assert (event.type, event.value("effective_date")) == ("suspension", "2027-03-09")
    assert reading.windows_screened_out > 0.8 * reading.windows


@pytest.mark.network
def test_a_screen_that_would_drop_everything_still_passes_the_watched_types_words(tmp_path):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (folder / SCREEN_FILE).write_text('{"threshold": 2, "cues": ["无关"]}')
    (result,) = Extractor.load(folder, device="cpu").extract([Document(body=lines(QUIET, 30) + HALT)])
    assert [event.type for event in result.events] == ["suspension"]


def test_with_the_screen_off_no_window_is_spared(unscreened):
    reading = finished(unscreened, Document(body=lines(QUIET, 20) + lines(CUED, 20)))
    assert (reading.windows_without_cue, reading.windows_screened_out) == (0, 0)


def test_the_screen_loses_nothing_in_wordings_that_it_never_met(shipped, unscreened):
    rng = random.Random(5)
    documents = [Notice.model_validate(generate(rng, held_out=True)).document for _ in range(40)]
    full = essentials(unscreened.extract(documents))
    assert sum(map(bool, full)) > 20
    assert essentials(shipped.extract(documents)) == full


def test_a_screen_is_distilled_for_a_users_model_and_changes_its_version(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    write_notices(tmp_path / "labelled.jsonl", NOTICES * 3)
    write_notices(tmp_path / "ordinary.jsonl", [Notice(title="会议通知", body=lines(QUIET, 9), events=[])] * 2)
    report = screen_folder(folder, [tmp_path / "labelled.jsonl"], [tmp_path / "ordinary.jsonl"], draws=128, steps=40)
    assert report.ordinary_passed == 0

    screened, plain = Extractor.load(folder), Extractor.load(tiny_model)
    documents = [notice.document for notice in NOTICES]
    assert essentials(screened.extract(documents)) == essentials(plain.extract(documents))
    assert screened.begin(Document(body=lines(QUIET, 9))).result.events == ()
    assert screened.version != plain.version

    (folder / SCREEN_WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"screen .* is damaged"):
        Extractor.load(folder)
