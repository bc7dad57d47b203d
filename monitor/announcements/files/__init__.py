"""Announcements from files and standard input, for `publish` and `extract`."""

from monitor.announcements.files.files import read_announcements
from monitor.announcements.files.progress import Inputs
from monitor.announcements.files.records import Problem

__all__ = ["Inputs", "Problem", "read_announcements"]
