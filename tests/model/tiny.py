"""A BERT of random weights and five notices: enough to train a whole model in seconds."""

import string

import torch
import transformers

from model import Schema
from model.training import Notice, Plan
from model.training.loop import Training
from model.training.mixture import Mixture


def notice(title, body, *events):
    labels = [
        {
            "type": name,
            "master": name == events[0][0],
            "evidence": evidence,
            "arguments": {r: [v] for r, v in roles.items()},
        }
        for name, evidence, roles in events
    ]
    return Notice(id=title, title=title, body=body, published="2027-03-08", events=labels)


NOTICES = [
    notice(
        "停牌公告",
        "代码600991的股票3月9日停牌。",
        ("suspension", "3月9日停牌", {"security_code": "600991", "effective_date": "3月9日"}),
    ),
    notice(
        "停复牌公告",
        "代码002991的股票3月9日停牌，3月10日复牌。",
        ("suspension", "3月9日停牌", {"security_code": "002991", "effective_date": "3月9日"}),
        ("resumption", "3月10日复牌", {"security_code": "002991", "effective_date": "3月10日"}),
    ),
    notice(
        "付息通知",
        "149001利率2.9%，149002利率3.1%，均已定付息。",
        ("interest_payment", "均已定付息", {"security_code": "149001", "coupon_rate": "2.9%"}),
        ("interest_payment", "均已定付息", {"security_code": "149002", "coupon_rate": "3.1%"}),
    ),
    notice("澄清公告", "代码300991的股票不停牌。"),
    notice("会议通知", "会议3月20日召开。"),
]


def make_bert(folder, notices=NOTICES):
    characters = {character for n in notices for character in n.title + n.body} | set(string.digits)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(characters)]
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    bert = transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **shape))
    bert.embeddings.position_embeddings.weight.data *= 0.1
    bert.save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    return folder


def train(config, folder, *, device="cpu", **plan):
    plan = Plan(network=config, **{"batch_size": 5, "learning_rate": 1e-2, "validate_every": 4} | plan)
    return Training(plan, Mixture(Schema.load(), NOTICES), NOTICES, folder, torch.device(device))
