#!/bin/sh
# Makes rules/mined.mbr, which the next build embeds as std:mined.
#
#     rules/make-mined.sh target/release/mbhmpi [CLONES]
#
# Each history is read from CLONES/OWNER/NAME, and cloned from GitHub if it is not there. Its
# extract is kept beside it, so a second run reads only what is new.
set -eu

PROJECTS="
    Textualize/rich
    agronholm/anyio
    benoitc/gunicorn
    biopython/biopython
    buildbot/buildbot
    celery/celery
    certbot/certbot
    coleifer/peewee
    conan-io/conan
    dask/dask
    django-cms/django-cms
    docker/docker-py
    encode/httpx
    encode/starlette
    getpelican/pelican
    httpie/cli
    ipython/ipython
    marshmallow-code/marshmallow
    mitmproxy/mitmproxy
    mkdocs/mkdocs
    nltk/nltk
    pallets/click
    pallets/flask
    pallets/jinja
    pallets/werkzeug
    paramiko/paramiko
    psf/black
    psf/requests
    pydantic/pydantic
    pydata/xarray
    pyinstaller/pyinstaller
    pylint-dev/pylint
    pypa/setuptools
    pytest-dev/pytest
    python-pillow/Pillow
    python-poetry/poetry
    python-trio/trio
    python/mypy
    scikit-image/scikit-image
    scrapy/scrapy
    sphinx-doc/sphinx
    sqlalchemy/alembic
    sqlalchemy/sqlalchemy
    sympy/sympy
    tornadoweb/tornado
    tox-dev/tox
    tqdm/tqdm
    twisted/twisted
"

root=$(dirname "$0")/..
mbhmpi=${1:?usage: make-mined.sh MBHMPI [CLONES]}
clones=${2:-$root/target/histories}
pack=$root/rules/mined.mbr
draft=$root/rules/mined.draft.mbr
mined=$(mktemp)
trap 'rm -f "$draft" "$mined"' EXIT

echo "# Made by rules/make-mined.sh from these commits. Run that again; do not edit." >"$draft"
set --
for project in $PROJECTS; do
    clone=$clones/$project
    [ -e "$clone" ] || git clone --bare "https://github.com/$project" "$clone"
    commit=$(git -C "$clone" rev-parse HEAD)
    echo "#   $commit $project" >>"$draft"
    "$mbhmpi" extract "$project=$clone" -o "$clone.mbx"
    set -- "$@" "$clone.mbx"
done
echo "#" >>"$draft"

# The pack is made anew each time, so it needs no ledger for `mine --update`.
"$mbhmpi" mine --general "$@" >"$mined"
sed '/^# `mine --update`/,$d' "$mined" >>"$draft"
"$mbhmpi" fmt "$draft"
"$mbhmpi" check --strict "$draft"
mv "$draft" "$pack"
