from datetime import date

import numpy as np
import pytest

from model import Argument, Document, Event, Schema, Span
from model.decoding.events import NetworkOutput, decode
from model.decoding.subjects import without_bystanders
from model.text.folding import fold
from model.text.mentions import ENTITY_CLASSES, MOST_MENTIONS, Mention, group_entities, tagged_mentions
from model.text.passage import Passage
from model.thresholds import Thresholds
from model.training.alignment import occurrences

SCHEMA = Schema.load()


def events_of(body, event_type, roles, *, securities=(), similarity=0.0, announced=5.0, title="", **feed):
    """Decodes scores as a network might give them. `roles` maps a text to its role; `securities` groups texts."""
    passage = Passage.of(Document(title=title, body=body, **{"published": date(2027, 3, 8)} | feed))
    role_of = {
        Mention(*span, ENTITY_CLASSES.index(SCHEMA.roles[role].entity)): role
        for text, role in roles.items()
        for span in occurrences(passage, text)
    }
    entities, calendar = group_entities(dict.fromkeys(role_of, 1.0), passage)
    scores = np.zeros((1, len(entities), len(SCHEMA.roles)), np.float32)
    for index, entity in enumerate(entities):
        scores[0, index, SCHEMA.role_names.index(role_of[entity.mentions[0]])] = 0.99 - index / 100
    belongs = np.array([[e.text in map(fold, texts) for e in entities] for texts in securities], np.float32)
    links = np.minimum(belongs.T @ belongs, 1) if securities else np.ones((len(entities),) * 2, np.float32)
    announcing = np.zeros((1, len(passage)), np.float32)
    for start, end in occurrences(passage, SCHEMA.types[event_type].chinese[-2:]):
        announcing[0, start:end] = 0.9
    alike = np.full_like(links, similarity)
    logits = np.array([announced], np.float32)
    output = NetworkOutput(
        passage, [event_type], entities, calendar, announcing, logits, logits, scores, links[None], alike
    )
    return decode(output, SCHEMA, Thresholds()).events


def test_adjacent_spans_part_at_a_begin_tag_and_classes_nest():
    passage = Passage.of(Document(title="明日开市"))
    tags = np.zeros((1, 5, 4, 3), np.float32)
    tags[..., 0] = 1
    tags[0, 1:, 2] = [[0, 1, 0], [0, 0, 1], [0, 1, 0], [0, 0, 1]]
    tags[0, 2, 0] = [0, 1, 0]
    assert set(tagged_mentions(tags, passage)) == {Mention(1, 3, 2), Mention(3, 5, 2), Mention(2, 3, 0)}


def test_a_name_repeated_without_end_does_not_crowd_out_a_date():
    passage = Passage.of(Document(body="甲乙" * 1000 + "明日"))
    names = {Mention(*span, 1): 1.0 for span in occurrences(passage, "甲乙")}
    entities, _ = group_entities(names | {Mention(len(passage) - 2, len(passage), 2): 0.2}, passage)
    assert [len(entity.mentions) for entity in entities] == [len(names), 1]
    assert sum(len(entity.read) for entity in entities) <= MOST_MENTIONS


def test_each_bond_keeps_its_own_rate_and_shares_the_date():
    first, second = ["24汀兰01", "149001", "2.90%"], ["24汀兰02", "149002", "3.15%"]
    roles = dict(zip(first + second, ["short_name", "security_code", "coupon_rate"] * 2, strict=True))
    events = events_of(
        "24汀兰01（149001，2.90%）、24汀兰02（149002，3.15%）于3月15日支付利息。",
        "interest_payment",
        roles | {"3月15日": "effective_date"},
        securities=[[*first, "3月15日"], [*second, "3月15日"]],
    )
    assert [[argument.value for argument in event.arguments.values()] for event in events] == [
        ["24汀兰01", "149001", "2027-03-15", "0.029"],
        ["24汀兰02", "149002", "2027-03-15", "0.0315"],
    ]


def test_each_security_quotes_its_own_clause():
    body = "汀兰股份明日停牌。芷岸科技后天起停牌。"
    names = ["汀兰股份", "芷岸科技"]
    events = events_of(body, "suspension", dict.fromkeys(names, "short_name"), securities=[[name] for name in names])
    assert [body[e.evidence.start : e.evidence.end] for e in events] == ["汀兰股份明日停牌", "芷岸科技后天起停牌"]


def test_today_and_its_written_date_are_one_argument():
    roles = {"今日": "effective_date", "2027年3月8日": "effective_date"}
    (event,) = events_of("今日复牌。2027年3月8日", "resumption", roles)
    argument = event.arguments["effective_date"]
    assert (argument.text, argument.value, len(argument.mentions)) == ("2027年3月8日", "2027-03-08", 2)


def test_two_dates_are_never_fused_however_alike():
    roles = {"3月9日": "effective_date", "3月10日": "effective_date"}
    (event,) = events_of("3月9日或3月10日复牌。", "resumption", roles, similarity=1.0)
    assert (event.value("effective_date"), len(event.arguments["effective_date"].mentions)) == ("2027-03-09", 1)


@pytest.mark.parametrize(("similarity", "text", "value"), [(0.9, "北京证券交易所", "BSE"), (0.1, "本所", None)])
def test_learned_similarity_gives_a_pronoun_its_exchange(similarity, text, value):
    roles = {"本所": "executor", "北京证券交易所": "executor"}
    (event,) = events_of("本所决定停牌。北京证券交易所", "suspension", roles, similarity=similarity)
    assert (event.arguments["executor"].text, event.value("executor")) == (text, value)


def test_a_role_that_the_type_lacks_is_dropped():
    (event,) = events_of("停牌5天后复牌。", "resumption", {"5天": "duration"})
    assert event.arguments == {}


def test_a_type_under_its_threshold_gives_no_event():
    assert events_of("明日复牌。", "resumption", {}, announced=-0.5) == ()


@pytest.mark.parametrize(
    ("title", "event_type", "roles", "code"),
    [
        ("关于筹划控制权变更的停牌公告", "suspension", {}, "002991"),
        ("关于筹划发行股份及可转换公司债券购买资产的停牌公告", "suspension", {}, "002991"),
        ("关于债务重组暨股票复牌的公告", "resumption", {}, "002991"),
        ("ST汀兰：复牌公告", "resumption", {"ST汀兰": "short_name"}, "002991"),
        ("芷岸科技：复牌公告", "resumption", {"芷岸科技": "short_name"}, None),
        ("关于“汀兰转债”赎回暨摘牌的公告", "delisting", {"汀兰转债": "short_name"}, None),
        ("关于汀兰转2摘牌的公告", "delisting", {"汀兰转2": "short_name"}, None),
        ("2024年公司债券（第一期）摘牌公告", "delisting", {}, None),
        ("关于优先股全部赎回及摘牌的公告", "delisting", {}, None),
        ("2027年支付利息公告", "interest_payment", {}, None),
        ("关于127991摘牌的公告", "delisting", {"127991": "security_code"}, "127991"),
    ],
)
def test_the_feeds_share_fills_only_its_own_events(title, event_type, roles, code):
    (event,) = events_of(
        "",
        event_type,
        roles,
        title=title,
        security_code="002991",
        short_name="汀兰股份" if "ST" not in title else "*ST汀兰",
    )
    assert event.value("security_code") == code


@pytest.mark.parametrize(
    ("title", "name", "feeds_name", "is_kept"),
    [
        ("汀兰电子重大事项停牌公告", "汀兰电子", None, True),
        ("关于汀兰电子重大事项的停牌公告", "汀兰电子", None, True),
        ("汀兰电子关于撤销风险警示的停牌公告", "汀兰电子", "ST汀兰", True),
        ("汀兰纸业停牌公告", "汀兰纸业", "*ST汀纸", True),
        ("汀兰电子：关于收购芷岸科技暨股票停牌的公告", "芷岸科技", None, True),
        ("汀港股份：停牌公告", "汀港股份", None, True),
        ("关于子公司筹划重大事项的停牌公告", None, None, True),
        ("汀兰能源停牌公告", "汀兰能源", "汀兰电子", False),
        ("汀兰电子：关于芷岸科技停牌的公告", "芷岸科技", None, False),
        ("关于参股公司芷岸科技停牌的公告", "芷岸科技", None, False),
        ("关于控股子公司股票停牌的公告", None, None, False),
        ("关于H股短暂停牌的公告", None, "汀兰电子", False),
    ],
)
def test_the_feeds_code_is_kept_unless_the_text_is_about_another(title, name, feeds_name, is_kept):
    roles = {name: "short_name"} if name else {}
    (event,) = events_of("", "suspension", roles, title=title, security_code="600991", short_name=feeds_name)
    assert event.value("security_code") == ("600991" if is_kept else None)


@pytest.mark.parametrize(
    ("body", "words", "day"),
    [
        ("股票自次一交易日起复牌。", "次一交易日", "2027-03-09"),
        ("股票自本公告披露日的次一交易日起复牌。", "次一交易日", "2027-03-09"),
        ("股票自要约期满后的次一交易日起复牌。", "次一交易日", None),
        ("股票下周一复牌。", "下周一", "2027-03-15"),
        ("股票本周二复牌。", "本周二", "2027-03-09"),
    ],
)
def test_days_that_count_from_publication_get_their_dates(body, words, day):
    (event,) = events_of(body, "resumption", {words: "effective_date"})
    assert event.value("effective_date") == day


@pytest.mark.parametrize(("code", "day"), [("09971", "2026-04-08"), ("600991", "2026-04-03")])
def test_next_trading_day_is_that_of_the_notices_market(code, day):
    roles, eve = {"下一个交易日": "effective_date"}, date(2026, 4, 2)
    (event,) = events_of("股份自下一个交易日起复牌。", "resumption", roles, security_code=code, published=eve)
    assert event.value("effective_date") == day


@pytest.mark.parametrize(
    ("evidence", "kept"),
    [
        ("汀兰电子停牌核查", ["汀兰电子"]),
        ("汀兰电子、芷岸科技停牌", ["汀兰电子", "芷岸科技"]),
        ("下列股票停牌", ["汀兰电子", "芷岸科技"]),
    ],
)
def test_evidence_that_names_one_company_gives_no_event_to_another(evidence, kept):
    span = Span("body", 0, len(evidence))
    events = [
        Event("suspension", True, 0.9, span, {"short_name": Argument(name, name)}) for name in ("汀兰电子", "芷岸科技")
    ]
    assert [event.value("short_name") for event in without_bystanders(events, Document(body=evidence))] == kept


def test_a_stop_of_an_hour_is_a_temporary_halt():
    assert [event.type for event in events_of("停牌一小时。", "suspension", {"一小时": "duration"})] == [
        "temporary_halt"
    ]


def test_a_funds_event_takes_the_funds_code_from_the_feed():
    (event,) = events_of("", "suspension", {}, title="汀兰沪深300股票型基金停牌公告", security_code="161991")
    assert (event.value("security_code"), event.arguments["security_code"].mentions) == ("161991", ())


@pytest.mark.parametrize(
    ("body", "roles", "day"),
    [
        ("该股盘中临时停牌。", {}, "2027-03-08"),
        ("该股10时02分起临时停牌。", {"10时02分": "effective_time"}, "2027-03-08"),
        ("该股开市起临时停牌。", {"开市": "effective_time"}, None),
        ("该股临时停牌。", {}, None),
    ],
)
def test_only_an_intraday_halt_takes_the_day_of_publication(body, roles, day):
    (event,) = events_of(body, "temporary_halt", roles)
    assert event.value("effective_date") == day


def test_a_bonds_event_is_not_given_to_the_share_in_the_header():
    share, bond = ["600991", "汀兰电子"], ["113991", "汀兰转债"]
    roles = dict(zip(share + bond, ["security_code", "short_name"] * 2, strict=True))
    body = "证券代码：600991 证券简称：汀兰电子\n转债代码：113991 转债简称：汀兰转债\n本次支付利息。"
    (event,) = events_of(body, "interest_payment", roles, securities=[share, bond])
    assert [event.value("security_code"), event.value("short_name")] == bond


def test_a_span_with_a_lost_character_is_no_mention():
    passage = Passage.of(Document(title="汀\N{REPLACEMENT CHARACTER}电子"))
    tags = np.zeros((1, 5, 4, 3), np.float32)
    tags[..., 0] = 1
    tags[0, 1:, 1] = [0, 0, 1]
    assert tagged_mentions(tags, passage) == {}


def test_one_character_is_no_name_of_another_security():
    (event,) = events_of("汀公司股票停牌。", "suspension", {"汀": "short_name"}, security_code="600991")
    assert event.value("security_code") == "600991"


@pytest.mark.parametrize("tagged", ["汀兰基金(lof", "汀兰基金(lof)"])
def test_a_mention_closes_the_bracket_that_it_opens(tagged):
    passage = Passage.of(Document(title="汀兰基金(LOF)复牌"))
    tags = np.zeros((1, len(passage), len(ENTITY_CLASSES), 3), dtype=np.float32)
    tags[..., 0] = 1
    tags[0, 1 : 1 + len(tagged), 0] = 0, 0, 1
    assert [passage.text[start:end] for start, end, _ in tagged_mentions(tags, passage)] == ["汀兰基金(lof)"]
