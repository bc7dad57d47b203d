"""Moves a model's weights part of the way back to those that it was trained from, which restores what it forgot.

usage: python -m corpus.blend MODEL_FOLDER START_FOLDER SHARE OUT_FOLDER
"""

import sys
from pathlib import Path

from model.runtime.folder import build_network, load_weights, read_model, write_manifest, write_schema, write_weights
from model.training.inheritance import Inheritance


def main(model: Path, start: Path, share: float, out: Path) -> None:
    manifest, schema, weights = read_model(model)
    network = build_network(manifest.network, schema, weights["encoder.narrow.weight"].shape[1])
    inheritance = Inheritance(network, read_model(start)[2], start)
    load_weights(network, weights, model)
    inheritance.pull_back(network, share)
    out.mkdir(parents=True, exist_ok=True)
    write_manifest(out, manifest)
    write_schema(out, schema)
    write_weights(out, network)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]), Path(sys.argv[4]))
