#!/bin/sh
# Learns a made-up shop's past bugs, finds one that still lives, plants others, and scores a repair.
# Usage: sh examples/demo.sh [MBHMPI]. With no binary given, it builds one.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
if [ $# -eq 0 ]; then
  (cd "$examples/.." && cargo build --locked)
  set -- "${CARGO_TARGET_DIR:-$examples/../target}/debug/mbhmpi"
fi
PATH=$(cd "$(dirname "$(command -v "$1")")" && pwd):$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$examples"/shop/* "$scratch"
cd "$scratch"

say() { printf '\n# %s\n' "$*"; }
# Exit code 1 is an answer: there is a finding, the files differ, or the verdict is not "continue".
show() {
  printf '$ %s\n' "$*"
  "$@" 2>&1 || [ $? -eq 1 ]
}

say "1. Learn the mistakes behind the shop's past bug fixes."
show mbhmpi mine fixes.jsonl -o shop.mbr

say "2. Look for them in today's code."
show mbhmpi scan --rules shop.mbr

say "3. Plant them in a copy of a healthy file."
show mbhmpi compile shop.mbr
show mbhmpi mutate orders.py --rules shop.mbc -n 5 --seed 1 -o mutant.py --key key.json
show diff orders.py mutant.py

say "4. The author hunts for them. Suppose that they mend redeem(), and overlook confirm()."
sed '/^def confirm/,$d' orders.py > repaired.py
sed -n '/^def confirm/,$p' mutant.py >> repaired.py
show mbhmpi score key.json repaired.py

say "5. They read it again, and find the rest."
cp orders.py repaired.py
show mbhmpi score key.json repaired.py
