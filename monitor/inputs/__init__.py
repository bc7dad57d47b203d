"""Announcements from files and standard input, for `publish` and `extract`."""

from monitor.inputs.files import read_announcements
from monitor.inputs.progress import Inputs
from monitor.inputs.records import Problem

__all__ = ["Inputs", "Problem", "read_announcements"]
