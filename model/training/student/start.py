"""A student as it begins."""

from collections.abc import Sequence

import torch

from model.network.base import Network
from model.runtime.student import StudentSettings, Understudy
from model.training.student.lessons import Lesson

_PRIOR = 0.5
"""As many occurrences as the mean of all characters counts for."""


@torch.no_grad()
def new_student(
    settings: StudentSettings, network: Network, lessons: Sequence[Lesson], earlier: Understudy | None = None
) -> Understudy:
    """With the network's BiLSTM, and each character's mean features. Its layers are those of `earlier`, if they fit."""
    torch.manual_seed(0)
    understudy = Understudy(settings, settings.build())
    student, (context,) = understudy.student, network.contexts
    sums, counts = torch.zeros_like(student.usual.weight), torch.zeros(len(settings.tokens))
    for passage, features in lessons:
        ids = torch.from_numpy(understudy.vocabulary.ids(passage.text, passage.gaps))
        sums.index_add_(0, ids, features.float())
        counts.index_add_(0, ids, torch.ones(len(ids)))
    student.usual.weight.copy_((sums + _PRIOR * sums.sum(0) / counts.sum()) / (counts[:, None] + _PRIOR))
    if earlier and earlier.settings.model_copy(update={"teacher": settings.teacher}) == settings:
        student.load_state_dict(earlier.student.state_dict())
    inherited = {name: weight for name, weight in context.state_dict().items() if not name.startswith("narrow")}
    student.context.load_state_dict(inherited, strict=False)
    return understudy
