"""Chooses what the model reads next. There is no timer: a batch takes what has queued, up to a token budget."""

import asyncio
from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from model import Document, Extraction, Reading
from monitor.announcements.job import Job
from monitor.pipeline.trial import Verdict

MAX_DOCUMENTS = 256
NEW_CHARACTERS_A_TOKEN = 32
BUDGETS_CLAIMED_AHEAD = 8
LONG_DOCUMENT = 20_000
"""Characters above which a document may be overtaken by a later one with the same Kafka key."""


@dataclass(eq=False)
class Task:
    """A job while the model has it."""

    job: Job
    document: Document
    reading: Reading | None = None
    deaths: int | None = None
    """How many processes have died while reading this message. None until the database has been asked."""
    trial: asyncio.Task[Extraction | Verdict] | None = None
    had_turn: bool = False
    finished: bool = False
    length: int = field(init=False)

    def __post_init__(self) -> None:
        self.length = len(self.document.title) + len(self.document.body)

    @property
    def wants_turn(self) -> bool:
        return self.deaths is not None and not self.finished and (self.trial is None or self.trial.done())

    @property
    def cost(self) -> int:
        """Tokens of the next step. Most text never reaches BERT, so new documents are taken on many at a time."""
        return self.reading.cost if self.reading else self.length // NEW_CHARACTERS_A_TOKEN + 1


Step = TypeVar("Step", Task, Reading)


def within_budget(steps: Iterable[Step], token_budget: int) -> list[Step]:
    """The leading steps that fit the budget. The first always does."""
    batch: list[Step] = []
    tokens = 0
    for step in steps:
        tokens += step.cost
        if batch and (tokens > token_budget or len(batch) == MAX_DOCUMENTS):
            break
        batch.append(step)
    return batch


class Batcher:
    """Batches lead in turn with the shortest document and with the oldest.

    So a short document waits for a step or two of a long one, and the oldest gets at least every second batch.
    """

    def __init__(self, token_budget: int) -> None:
        self._budget = token_budget
        self._tasks: list[Task] = []
        self._by_length: list[Task] = []
        self._shortest_leads = False

    @property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(self._tasks)

    def add(self, task: Task) -> None:
        self._tasks.append(task)
        insort(self._by_length, task, key=lambda task: task.length)

    def to_claim(self) -> list[Task]:
        """Nothing while the next two batches are claimed, and then enough for several, which spares transactions."""
        return self._unclaimed(BUDGETS_CLAIMED_AHEAD * self._budget) if self._unclaimed(self._budget) else []

    def _unclaimed(self, budget: int) -> list[Task]:
        ahead: list[Task] = []
        for order in self._tasks, self._by_length:
            ahead += within_budget((task for task in order if not (task.had_turn or task.finished)), budget)
        return [task for task in dict.fromkeys(ahead) if task.deaths is None]

    def next_batch(self) -> list[Task]:
        self._shortest_leads = not self._shortest_leads
        order = self._by_length if self._shortest_leads else self._tasks
        return within_budget((task for task in order if task.wants_turn), self._budget)

    def pop_finished(self) -> list[Task]:
        """Finished tasks in their order of arrival, but for those that would overtake one with the same key.

        Where the input is keyed by security, this keeps a resumption from being announced before its halt.
        """
        finished = []
        waiting_keys: set[bytes | None] = set()
        for task in self._tasks:
            key = task.job.message.key
            if task.finished and key not in waiting_keys:
                finished.append(task)
            elif key is not None and task.length <= LONG_DOCUMENT:
                waiting_keys.add(key)
        return self._pop(finished)

    def pop_abandoned(self) -> list[Task]:
        return self._pop([task for task in self._tasks if task.job.ledger.abandoned])

    def _pop(self, tasks: list[Task]) -> list[Task]:
        if gone := set(tasks):
            self._tasks = [task for task in self._tasks if task not in gone]
            self._by_length = [task for task in self._by_length if task not in gone]
        return tasks
