"""A frozen BERT's vectors for each word in its context. They stand in for the papers' pretrained vectors."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import one_hot

from benchmarks.papers.sentences import Sentence
from model import DEFAULT_ENCODER, Document
from model.network.bert.encoder import Bert
from model.text.passage import Passage

LONGEST_WORD = 6
_WORDS_A_TEXT = 250
_ROWS_FOR_SCALING = 10_000


class Pretrained(nn.Module):
    """Rows of a table, narrowed to `width`. Row 0 is padding, and gives zeros."""

    def __init__(self, table: Tensor, width: int, dropout: float) -> None:
        super().__init__()
        # In a closure, so that copies of the model share the table.
        self._look_up: Callable[[Tensor], Tensor] = lambda rows: table[rows]
        self.dropout = dropout
        self.narrow = nn.Linear(table.shape[1], width)

    def forward(self, rows: Tensor) -> Tensor:
        vectors = self._look_up(rows[rows > 0])
        if self.training:
            vectors = vectors * (torch.rand_like(vectors) > self.dropout) / (1 - self.dropout)
        narrowed = self.narrow(vectors)
        return narrowed.new_zeros(*rows.shape, narrowed.shape[1]).index_put((rows > 0,), narrowed)  # type: ignore[no-any-return]


@torch.no_grad()
def english(texts: Sequence[Sequence[Sentence]], encoder: str) -> Tensor:
    """Sets each sentence's rows. A word is the mean of its pieces, in BERT's layers 5 to 8 and in 9 to 12."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    bert = transformers.AutoModel.from_pretrained(encoder).eval()
    vectors = []
    for text in texts:
        words = [word for sentence in text for word in sentence.words]
        for start in range(0, len(words), _WORDS_A_TEXT):
            pieces = tokenizer(words[start : start + _WORDS_A_TEXT], is_split_into_words=True, return_tensors="pt")
            layers = torch.cat(bert(**pieces, output_hidden_states=True).hidden_states[-8:])[:, 1:-1]
            owners = one_hot(torch.tensor(pieces.word_ids()[1:-1]), len(words[start : start + _WORDS_A_TEXT])).t()
            both = torch.cat([layers[:4].mean(0), layers[4:].mean(0)], dim=-1)
            vectors.append(owners / owners.sum(1, keepdim=True).clamp(min=1) @ both)
    return _word_table([sentence for text in texts for sentence in text], vectors)


def chinese(sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
    """The tables of words and of characters, from the product's BERT at ten layers. A word is its characters' mean."""
    bert = Bert(DEFAULT_ENCODER, 10, torch.device("cpu"))
    words, characters, next_row = [], [], 1
    for sentence in sentences:
        passage = Passage.of(Document(title="".join(sentence.words)))
        origins = torch.from_numpy(passage.origins)
        vectors = torch.zeros(len(passage.document.title), bert.width)
        vectors[origins[origins >= 0]] = bert.features([passage])[0][origins >= 0]
        bounds = list(pairwise(accumulate(map(len, sentence.words), initial=0)))
        starts, ends = torch.tensor(bounds).t()[..., None]
        places = starts + torch.arange(LONGEST_WORD)
        sentence.character_rows = (next_row + places) * (places < ends)
        next_row += len(vectors)
        characters.append(vectors)
        words.append(torch.stack([vectors[start:end].mean(0) for start, end in bounds]))
    return _word_table(sentences, words), _table(characters)


def _word_table(sentences: Sequence[Sentence], vectors: list[Tensor]) -> Tensor:
    bounds = pairwise(accumulate((len(sentence.words) for sentence in sentences), initial=1))
    for sentence, (start, end) in zip(sentences, bounds, strict=True):
        sentence.rows = torch.arange(start, end)
    return _table(vectors)


def _table(vectors: list[Tensor]) -> Tensor:
    """Each column is standardised by the first rows, which are the training split's."""
    table = torch.cat([torch.zeros_like(vectors[0][:1]), *vectors])
    deviation, mean = torch.std_mean(table[1:_ROWS_FOR_SCALING], dim=0)
    return table.sub_(mean).div_(deviation)
