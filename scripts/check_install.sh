#!/usr/bin/env bash
# Install the last commit as users do, from a wheel and from a git URL, and run the demo far from the checkout.
# The demo needs the weights, the migrations, the examples and the sandbox's pom, so it fails if one is left out.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$checkout/.venv/bin/uv
python=$checkout/.venv/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

check() {
    echo "== $1"
    "$uv" venv --quiet --clear --python "$python" environment
    "$uv" pip install --quiet --python environment --constraint "$checkout/requirements.lock" "$1"
    environment/bin/dlemc --version
    environment/bin/dlemc demo
}

git clone --quiet "$checkout" source
"$uv" build --quiet --python "$python" --out-dir dist source # The wheel is built from the source archive.
rm -rf source
check dist/*.whl
check "git+file://$checkout"
echo "Both installs ran the demo."
