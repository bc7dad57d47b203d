"""A briefing as plain text for a chat, in as many numbered messages as its limit calls for."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from monitor.alerts.board_words import BoardWords
from monitor.alerts.lines import Board, Group, Line
from monitor.delivery.receivers.wording import fit
from monitor.settings.receivers import Language

MAX_MESSAGES = 10
LATE = timedelta(minutes=2)

_PHRASES = {
    "title": ("【停复牌简报】{} {}", "[Briefing] {} {}"),
    "number": ("（{}/{}）", " ({}/{})"),
    "scope": ("范围：{}。", "For {}."),
    "late": ("原定 {} 发送。", "It was due at {}."),
    "heading": ("■ {}（{}）", "■ {} ({})"),
    "unconfirmed": ("停牌后久无消息，请勿视为已复牌", "Unconfirmed: halted, and nothing heard for long"),
    "since": ("{1} 起{0}", "{0} since {1}"),
    "line": ("{}：{}", "{}: {}"),
    "no security": ("未载明证券", "security not stated"),
    "left out": (
        "另有 {} 项因篇幅未列出，请用 dlemc status 查看。",
        "{} more did not fit. `dlemc status` lists them all.",
    ),
}


class _Item(NamedTuple):
    heading: str
    text: str


class ChatBriefing:
    def __init__(self, language: Language, keyword: str | None, max_bytes: int) -> None:
        self._column = 0 if language == "zh" else 1
        self._words = BoardWords(language)
        self._ending = f"\n\n{keyword}" if keyword else ""
        self._max_bytes = max_bytes

    def messages(self, name: str, due_at: datetime, board: Board) -> list[str]:
        """Each security is in one of them, or in the last one's count of what did not fit."""
        title = self._say("title", fit(name, 64), f"{board.at:%Y-%m-%d %H:%M}")
        items = list(self._items(board))
        frame = title + self._say("number", MAX_MESSAGES, MAX_MESSAGES) + self._left_out(len(items)) + self._ending
        room = self._max_bytes - len(frame.encode())

        bodies, heading = [self._opening(due_at, board)], None
        for done, item in enumerate(items):
            headed = f"\n\n{item.heading}\n{item.text}"
            addition, heading = f"\n{item.text}" if item.heading == heading else headed, item.heading
            if len((bodies[-1] + addition).encode()) <= room:
                bodies[-1] += addition
            elif len(bodies) < MAX_MESSAGES:
                bodies.append(headed)
            else:
                bodies[-1] += self._left_out(len(items) - done)
                break
        numbers = [self._say("number", n + 1, len(bodies)) for n in range(len(bodies))] if bodies[1:] else [""]
        return [title + number + body + self._ending for number, body in zip(numbers, bodies, strict=True)]

    def _say(self, phrase: str, *parts: object) -> str:
        return _PHRASES[phrase][self._column].format(*parts)

    def _left_out(self, count: int) -> str:
        return "\n\n" + self._say("left out", count)

    def _opening(self, due_at: datetime, board: Board) -> str:
        lines = [
            self._say("scope", self._words.scope(board)),
            self._say("late", f"{due_at:%H:%M}") if board.at - due_at > LATE else "",
            self._words.freshness(board.freshness),
            fit(self._words.unknown_names(board), 300),
            "" if board.lines else self._words.say("nothing"),
        ]
        return "".join(f"\n{line}" for line in lines if line)

    def _items(self, board: Board) -> Iterator[_Item]:
        """The most urgent first. The unconfirmed come last, since they can be hundreds."""
        groups = {group: board.group(group) for group in (Group.HALTING, Group.RESUMING, *Group)}
        unconfirmed = [line for line in groups[Group.HALTED] if line.status == "unconfirmed"]
        groups[Group.HALTED] = [line for line in groups[Group.HALTED] if line.status != "unconfirmed"]
        sections = [(self._words.group(group), lines) for group, lines in groups.items()]
        sections.append((self._say("unconfirmed"), unconfirmed))
        for title, lines in sections:
            yield from (_Item(self._say("heading", title, len(lines)), self._line(line)) for line in lines)

    def _line(self, line: Line) -> str:
        words = self._words
        security = f"{fit(line.short_name or '', 60)} {line.security or ''}".strip() or self._say("no security")
        state = "" if line.status in ("unknown", "trading") else words.status(line.status)
        if state and line.since:
            state = self._say("since", state, words.since(line))
        details = filter(None, [state, fit(words.outlook(line), 200), words.notes(line)])
        return self._say("line", security, words.say("and").join(details))
