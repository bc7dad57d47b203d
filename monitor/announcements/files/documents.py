"""A file that is one announcement: its title, and an id that names the file."""

import re
from itertools import pairwise
from pathlib import PurePath

from monitor.announcements.files.records import Record
from monitor.identifiers import digest

HEAD_LINES = 15
MAX_TITLE_LENGTH = 150
_LETTERHEAD = re.compile(r"(?:代码|简称|编号)[:：]|^[-—第\d/共页]+$|^\w{0,8}[〔\[【]\d{4}[〕\]】]\d+号$")
_PROSE = re.compile(r"[。；;！]|保证.*真实|[:：]$")
_TITLE_END = re.compile(
    r"(?:公告书?|通知|通告|报告书?|说明书?|意见书?|决议|决定|提示|函|摘要)(?:[(（][^()（）]{1,20}[)）])?$"
)
_TITLE_GOES_ON = re.compile(r"[的之暨及]")
_SECTION = re.compile(r"(?:重要|特别)(?:内容|风险)?提示")


def document(place: str, file_name: str, text: str, headline: str = "") -> Record:
    """The whole text is the body, so that offsets count from the start of the file.

    The id ends in a hash of the text, because another announcement saved under the same name is not a revision.
    White space is left out of the hash, since editors change it.
    """
    stem = PurePath(file_name).stem
    title = (headline if is_title(headline) else "") or find_title(text) or headline or (stem if is_title(stem) else "")
    file_id = f"{file_name[:200]}#{digest(''.join(text.split())).hex[:8]}" if file_name else None
    return Record(place, {"id": file_id, "title": title, "body": text})


def is_title(line: str) -> bool:
    return len(line) <= MAX_TITLE_LENGTH and bool(_TITLE_END.search(line)) and not _PROSE.search(line)


def find_title(text: str) -> str:
    """The lines between the letterhead and the first sentence, if they end as an announcement's title does."""
    lines = ["".join(line.split()) for line in text[:3000].split("\n")]
    lines = [line.lstrip("#") for line in lines if line][:HEAD_LINES]
    title = ""
    for line, following in pairwise([*lines, ""]):
        if _LETTERHEAD.search(line):
            title = ""
            continue
        if _PROSE.search(line) or _SECTION.fullmatch(line):
            break
        title += line
        if is_title(title) and not _TITLE_GOES_ON.match(following):
            return title
    return ""
