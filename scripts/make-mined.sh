#!/bin/sh
# Makes rules/mined.mbr, which the next build embeds as std:mined.
#
#     scripts/make-mined.sh target/release/mbhmpi [CLONES]
#
# Each history is read from CLONES/OWNER/NAME, and cloned from GitHub if it is not there.
set -eu

PROJECTS="
    Textualize/rich
    encode/httpx
    pallets/click
    pallets/flask
    pallets/jinja
    pallets/werkzeug
    psf/requests
    pytest-dev/pytest
    scrapy/scrapy
    tornadoweb/tornado
"

root=$(dirname "$0")/..
mbhmpi=${1:?usage: make-mined.sh MBHMPI [CLONES]}
clones=${2:-$root/target/histories}
pack=$root/rules/mined.mbr
draft=$root/rules/mined.draft.mbr
trap 'rm -f "$draft"' EXIT

echo "# Made by scripts/make-mined.sh from these commits. Run that again; do not edit." >"$draft"
set --
for project in $PROJECTS; do
    clone=$clones/$project
    [ -e "$clone" ] || git clone --bare "https://github.com/$project" "$clone"
    commit=$(git -C "$clone" rev-parse HEAD)
    echo "#   $commit $project" >>"$draft"
    set -- "$@" "$project=$clone"
done
echo "#" >>"$draft"

"$mbhmpi" mine "$@" >>"$draft"
"$mbhmpi" check --strict "$draft"
"$mbhmpi" fmt --check "$draft"
mv "$draft" "$pack"
