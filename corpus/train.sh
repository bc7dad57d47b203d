#!/usr/bin/env bash
# The default model's recipe, for `make weights`. Each step is kept in WORK, so a second call goes on where the first stopped.
# usage: corpus/train.sh REFERENCE WORK START ROUNDS
set -euo pipefail
corpus=$1/corpus data=$2/data model=$2/model
PATH=$PWD/.venv/bin:$PATH

[ -f "$data/unseen-wordings.jsonl" ] || python -m corpus.prepare "$1" "$data"

# A file that is named twice is drawn from twice as often.
files=("$data"/{written,newswire,newswire,titles,without-market-types,distant,stressed,stressed,stressed}.jsonl)
files+=("$corpus"/{train,train,train,train,train}.jsonl)
mixture=(--ordinary "$data/ordinary.jsonl" --issuers "$corpus/securities.csv" --generated 0.2)
tuning=("$data/validation.jsonl" "$corpus"/dev-{notices,titles}.jsonl)
if [ "$3" = none ]; then
    start=(--learning-rate 2e-3)
else
    start=(--start-from "$3" --schema model/weights/schema.toml --pull 0 --learning-rate 6e-4)
fi

dlemc train "${files[@]}" "${mixture[@]}" "${start[@]}" "${tuning[@]/#/--validation=}" \
    --rounds "$4" --validate-every 20 --out "$model"
dlemc calibrate "${tuning[@]}" --model "$model"
[ -f "$model/screen.json" ] || dlemc screen "${files[@]}" "${mixture[@]}" --model "$model"

# The tests' accuracy gate decides whether the new weights may stay.
cp "$model"/{model.json,weights.safetensors,screen.json,screen.safetensors} model/weights/
pytest -q tests/model/test_accuracy.py
