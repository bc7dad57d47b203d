"""Ties the PromQL of the examples to the metrics that the daemon serves."""

import re
import shutil

import pytest
from prometheus_client import PROCESS_COLLECTOR
from prometheus_client.metrics import MetricWrapperBase

from monitor import metrics

needs_promtool = pytest.mark.skipif(
    not shutil.which("promtool"), reason="promtool, which comes with Prometheus, is not installed"
)

SUFFIXES = {"counter": ["_total"], "gauge": [""], "info": ["_info"], "histogram": ["_bucket", "_count", "_sum"]}
SCRAPE_LABELS = {"job", "instance"}
SELECTOR = re.compile(r"\b((?:dlemc|process)_\w+|up)\b(?:\{(.*?)\})?")
GROUPING = re.compile(r"\b(?:by|without|on|ignoring)\s*\((.*?)\)")
MATCHED_LABEL = re.compile(r'(\w+)\s*(?:=~|!~|!=|=)\s*"')


def served() -> dict[str, set[str]]:
    """The labels of each series, as Prometheus stores it."""
    series = {sample.name: set() for family in PROCESS_COLLECTOR.collect() for sample in family.samples} | {"up": set()}
    for metric in vars(metrics).values():
        if isinstance(metric, MetricWrapperBase):
            (family,) = metric.describe()
            for suffix in SUFFIXES[family.type]:
                series[family.name + suffix] = {*metric._labelnames, *(["le"] if suffix == "_bucket" else [])}
    return {name: labels | SCRAPE_LABELS for name, labels in series.items()}


def unknown_names(query: str, shown: list[str]) -> set[str]:
    """The metrics and labels of `query` that are not served, and the labels in `shown` that its result lacks."""
    series, selectors = served(), SELECTOR.findall(query)
    if not selectors:
        return {query}
    if unknown := {name for name, _ in selectors} - series.keys():
        return unknown
    for name, matchers in selectors:
        unknown |= set(MATCHED_LABEL.findall(matchers)) - series[name]
    labels = set.intersection(*(series[name] for name, _ in selectors))
    unknown |= {label for group in GROUPING.findall(query) for label in re.findall(r"\w+", group)} - labels
    if outermost := re.search(r"\b(?:sum|min|max|avg|count)\s*(?:by\s*\((.*?)\))?\s*\(", query):
        labels &= set(re.findall(r"\w+", outermost[1] or ""))
    return unknown | (set(shown) - labels)
