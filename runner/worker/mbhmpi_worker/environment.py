"""Makes the copy the project, for this process and for every process that it starts."""

from __future__ import annotations

import glob
import os
import shutil
import site
import sys

from . import redirect
from .protocol import Setup


def enter(setup: Setup) -> None:
    finder = redirect.Redirect(setup.root, setup.copy)
    # A child may start in another directory.
    given = [
        os.path.abspath(one) for one in os.environ.get("PYTHONPATH", "").split(os.pathsep) if one
    ]
    if given:
        os.environ["PYTHONPATH"] = os.pathsep.join(given)
    sys.path[0] = setup.copy
    _put_first_on_path(os.path.dirname(sys.executable))
    editable = [finder.moved(entry) for entry in sys.path if finder.moved(entry) != entry]
    if editable and setup.has_command:
        # The command may name the user's own Python, which has no redirect.
        os.environ["PYTHONPATH"] = os.pathsep.join(given + editable)
    if editable or _has_editable_finder(setup.root):
        finder.install()
        sys.executable = _redirecting_python(setup)
        _put_first_on_path(os.path.dirname(sys.executable))


def site_directories() -> list[str]:
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return user + site.getsitepackages()


def _put_first_on_path(directory: str) -> None:
    os.environ["PATH"] = directory + os.pathsep + os.environ.get("PATH", os.defpath)


def _has_editable_finder(root: str) -> bool:
    """Whether something is installed in editable mode from the project or a folder around it."""
    import json
    from urllib.parse import unquote

    for directory in site_directories():
        for path in glob.glob(os.path.join(glob.escape(directory), "*", "direct_url.json")):
            with open(path, "rb") as file:
                origin = json.load(file)
            if origin.get("dir_info", {}).get("editable"):
                folder = os.path.realpath(unquote(origin["url"]).partition("file://")[2])
                if folder.startswith(root) or root.startswith(folder):
                    return True
    return False


def _redirecting_python(setup: Setup) -> str:
    """Makes a virtualenv that has the user's packages and the redirect, and gives its Python.

    Unlike a variable, this reaches a child that has an empty environment or runs with `-I`.
    """
    import sysconfig
    import venv

    home = os.path.join(setup.home, "venv")
    venv.EnvBuilder(symlinks=os.name != "nt").create(home)
    scheme = "nt" if os.name == "nt" else "posix_prefix"
    paths = sysconfig.get_paths(scheme, {"base": home, "platbase": home})
    shutil.copy(redirect.__file__, os.path.join(paths["purelib"], "_mbhmpi_redirect.py"))
    with open(os.path.join(paths["purelib"], "mbhmpi.pth"), "w") as start_up:
        start_up.writelines(
            f"import site; site.addsitedir({directory!a})\n" for directory in site_directories()
        )
        arguments = ascii((setup.root, setup.copy))
        start_up.write(f"import _mbhmpi_redirect as r; r.Redirect{arguments}.install()\n")
    python = os.path.join(paths["scripts"], "python.exe" if os.name == "nt" else "python")
    _copy_scripts(sysconfig.get_path("scripts"), paths["scripts"])
    _stand_in_for_virtualenv(home, setup)
    return python


def _stand_in_for_virtualenv(home: str, setup: Setup) -> None:
    """For a test command that finds Python as `.venv/bin/python`, `uv run` or `poetry run` do."""
    if "VIRTUAL_ENV" in os.environ:
        os.environ["VIRTUAL_ENV"] = home
    for entry in list(os.scandir(setup.copy)):
        if entry.is_symlink() and os.path.realpath(entry) == os.path.realpath(sys.prefix):
            os.unlink(entry)
            os.symlink(home, entry)


def _copy_scripts(originals: str, copies: str) -> None:
    """Console scripts name their Python by its path, so the copies name the new one."""
    old, new = (os.fsencode(os.path.join(folder, "python")) for folder in (originals, copies))
    for name in set(os.listdir(originals)) - set(os.listdir(copies)):
        original, copy = os.path.join(originals, name), os.path.join(copies, name)
        if not os.path.isfile(original) or not os.access(original, os.R_OK):
            continue
        with open(original, "rb") as script:
            head = script.read(512)
            if head.startswith(b"#!") and old in head:
                with open(copy, "wb") as changed:
                    changed.write(head.replace(old, new, 1) + script.read())
                shutil.copymode(original, copy)
            elif os.name != "nt":
                os.symlink(original, copy)
