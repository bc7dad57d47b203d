"""A linear-chain conditional random field. Shapes: B rows, N tokens a row, K tags."""

import torch
from torch import Tensor, nn


class Crf(nn.Module):
    def __init__(self, tags: int) -> None:
        super().__init__()
        self.first = nn.Parameter(torch.zeros(tags))
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def log_likelihood(self, emissions: Tensor, tags: Tensor, real: Tensor) -> Tensor:
        """emissions [B, N, K], tags [B, N], real [B, N] with the padding last -> [B]."""
        steps = torch.cat([self.first[tags[:, :1]], self.transitions[tags[:, :-1], tags[:, 1:]]], dim=1)
        path = ((emissions.gather(2, tags[..., None])[..., 0] + steps).double() * real).sum(1)
        return (path - self._log_partition(emissions, real)).float()

    @torch.no_grad()
    def best_tags(self, emissions: Tensor, real: Tensor) -> Tensor:
        """Viterbi's path [B, N]. Padding repeats the last tag."""
        scores = self.first + emissions[:, 0]
        unchanged = torch.arange(emissions.shape[2], device=emissions.device)
        came_from = []
        for step in range(1, emissions.shape[1]):
            best, previous = (scores[:, :, None] + self.transitions).max(1)
            scores = torch.where(real[:, step, None], best + emissions[:, step], scores)
            came_from.append(torch.where(real[:, step, None], previous, unchanged))
        path = [scores.argmax(1, keepdim=True)]
        for previous in reversed(came_from):
            path.append(previous.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1)

    def _log_partition(self, emissions: Tensor, real: Tensor) -> Tensor:
        """Multiplies the tokens' matrices in pairs, in log₂ N steps and not the forward algorithm's N."""
        rows, _, tags = emissions.shape
        identity = torch.eye(tags, dtype=torch.float64, device=emissions.device).expand(rows, 1, tags, tags)
        scores = emissions[:, 1:, None] + self.transitions
        opening = (emissions[:, :1, None] + self.first).expand(rows, 1, tags, tags)
        matrices = torch.where(real[..., None, None], torch.cat([opening, scores], dim=1).double().exp(), identity)
        total = matrices.new_zeros(rows)
        while matrices.shape[1] > 1:
            if matrices.shape[1] % 2:
                matrices = torch.cat([matrices, identity], dim=1)
            matrices = matrices[:, ::2] @ matrices[:, 1::2]
            sizes = matrices.detach().amax((2, 3), keepdim=True)
            matrices, total = matrices / sizes, total + sizes.log().sum((1, 2, 3))
        return total + matrices[:, 0, 0].sum(-1).log()
