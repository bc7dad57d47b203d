import random

import pytest

from model import Argument, Event, Schema, Span
from model.thresholds import Thresholds
from model.training.calibration import Trial, calibrate, calibration_error
from model.training.metrics import Tally, score
from tests.model.tiny import NOTICES

SCHEMA = Schema.load()
ANYWHERE = Span("body", 0, 1)


def event(name, **texts):
    return Event(name, True, 0.9, ANYWHERE, {role: Argument(text, text, (ANYWHERE,)) for role, text in texts.items()})


def test_events_are_paired_by_their_arguments_and_crossed_values_count_as_wrong():
    second = event("interest_payment", security_code="149002", coupon_rate="3.1%")
    crossed = event("interest_payment", security_code="149001", coupon_rate="3.1%")
    report = score([NOTICES[2]], [[second, crossed]], SCHEMA)
    assert report.measures["several"] == Tally(right=3, predicted=4, labelled=4)
    assert report.errors[0][1] == ["interest_payment coupon_rate: expected '2.9%', got '3.1%'"]


def test_only_a_watched_type_is_a_false_alarm():
    report = score(NOTICES[3:], [[event("suspension")], [event("listing")]], SCHEMA)
    assert (report.false_alarms, report.measures["detection"]) == (1, Tally(0, 2, 0))


def test_an_alert_with_another_code_is_wrong():
    assert score(NOTICES[:1], [[event("suspension", security_code="600992")]], SCHEMA).measures["alerts"] == Tally(
        0, 1, 1
    )


def test_calibration_error_is_the_gap_between_confidence_and_truth():
    assert calibration_error([Trial("listing", 0.95, right) for right in (True, True, True, False)]) == pytest.approx(
        0.2
    )


def test_calibration_cools_an_overconfident_model():
    rng, raw, true = random.Random(0), Thresholds(), Thresholds(scale=0.5)
    logits = [rng.uniform(-10, 10) for _ in range(1500)]
    tried = [Trial("listing", raw.confidence(x), rng.random() < true.confidence(x)) for x in logits]
    assert calibrate(tried, raw).scale == pytest.approx(0.5, abs=0.08)


def test_a_type_that_is_found_too_readily_gets_a_higher_threshold():
    sure = [Trial(name, 0.999, True) for name in ("listing", "delisting") for _ in range(20)]
    doubtful = [Trial(name, 0.56, name == "listing") for name in ("listing", "delisting") for _ in range(5)]
    thresholds = calibrate(sure + doubtful, Thresholds())
    assert thresholds.of_type("delisting") > thresholds.of_type("listing") == 0.5
