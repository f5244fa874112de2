#!/bin/sh
# Makes rules/mined.mbr, which the next build embeds as std:mined.
#
#     rules/make-mined.sh target/release/mbhmpi [CLONES]
#
# Each history is read from CLONES/OWNER/NAME, and cloned from GitHub if it is not there. Its
# extract is kept beside it, so a second run reads only what is new.
set -eu

PROJECTS="
    Flexget/Flexget
    Nuitka/Nuitka
    Rapptz/discord.py
    Textualize/rich
    Theano/Theano
    agronholm/anyio
    aio-libs/aiohttp
    angr/angr
    ansible/ansible
    apache/libcloud
    astropy/astropy
    beetbox/beets
    benoitc/gunicorn
    biopython/biopython
    borgbackup/borg
    boto/boto
    buildbot/buildbot
    canonical/cloud-init
    celery/celery
    certbot/certbot
    ckan/ckan
    coleifer/peewee
    conan-io/conan
    conda/conda
    cupy/cupy
    cython/cython
    dask/dask
    dask/distributed
    davidhalter/jedi
    django-cms/django-cms
    docker/docker-py
    encode/django-rest-framework
    encode/httpx
    encode/starlette
    fonttools/fonttools
    getnikola/nikola
    getpelican/pelican
    holoviz/holoviews
    httpie/cli
    ibis-project/ibis
    ipython/ipython
    iterative/dvc
    jupyterhub/jupyterhub
    keras-team/keras
    kivy/kivy
    marshmallow-code/marshmallow
    matrix-org/synapse
    mesonbuild/meson
    mitmproxy/mitmproxy
    mkdocs/mkdocs
    mne-tools/mne-python
    mongodb/mongo-python-driver
    netbox-community/netbox
    networkx/networkx
    nltk/nltk
    numba/numba
    numpy/numpy
    openstack/swift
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
    pylint-dev/astroid
    pylint-dev/pylint
    pyload/pyload
    pypa/pip
    pypa/setuptools
    pyqtgraph/pyqtgraph
    pytest-dev/pytest
    python-pillow/Pillow
    python-poetry/poetry
    python-trio/trio
    python/mypy
    qutebrowser/qutebrowser
    ranger/ranger
    scikit-image/scikit-image
    scipy/scipy
    scrapy/scrapy
    secdev/scapy
    snakemake/snakemake
    spesmilo/electrum
    sphinx-doc/sphinx
    spotify/luigi
    spyder-ide/spyder
    sqlalchemy/alembic
    sqlalchemy/sqlalchemy
    sqlmapproject/sqlmap
    statsmodels/statsmodels
    sympy/sympy
    tobymao/sqlglot
    tornadoweb/tornado
    tox-dev/tox
    tqdm/tqdm
    twisted/twisted
    wagtail/wagtail
    web2py/web2py
    xonsh/xonsh
    yt-dlp/yt-dlp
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
