#!/usr/bin/env bash
# The default model's recipe, for `make weights`. Each step is kept in WORK, so a second call goes on where the first stopped.
# usage: corpus/train.sh REFERENCE WORK START ROUNDS RATE BLEND
set -euo pipefail
corpus=$1/corpus data=$2/data trained=$2/trained model=$2/model
PATH=$PWD/.venv/bin:$PATH

[ -f "$data/unseen-wordings.jsonl" ] || python -m corpus.prepare "$1" "$data"

# A file that is named twice is drawn from twice as often.
files=("$data"/{written,newswire,newswire,titles,without-market-types,distant,stressed,stressed,stressed}.jsonl)
files+=("$corpus"/{train,train,train,train,train}.jsonl)
mixture=(--ordinary "$data/ordinary.jsonl" --issuers "$corpus/securities.csv" --generated 0.2)
tuning=("$data/validation.jsonl" "$corpus"/dev-{notices,titles}.jsonl)
start=()
[ "$3" = none ] || start=(--start-from "$3" --schema model/weights/schema.toml --pull 0)

dlemc train "${files[@]}" "${mixture[@]}" "${start[@]}" "${tuning[@]/#/--validation=}" \
    --rounds "$4" --learning-rate "$5" --validate-every 30 --out "$trained"
python -m corpus.blend "$trained" "${3/#none/$trained}" "$6" "$model"
dlemc calibrate "${tuning[@]}" --model "$model"
mixture+=(--unlabelled "$data/unlabelled.jsonl")
[ -f "$model/student.json" ] || dlemc distil "${files[@]}" "${mixture[@]}" --model "$model" --work "$2/student" \
    --sheets 125 --feature-rounds 45 --head-rounds 27
[ -f "$model/screen.json" ] || dlemc screen "${files[@]}" "${mixture[@]}" --model "$model" --draws 20000

# The tests' accuracy gate decides whether the new weights may stay.
cp "$model"/{model.json,weights.safetensors,{screen,student}.{json,safetensors}} model/weights/
pytest -q tests/model/test_accuracy.py
