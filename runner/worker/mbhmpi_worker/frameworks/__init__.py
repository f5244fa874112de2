"""The test frameworks, and which of them a project uses. `interface` says what each must do."""

from __future__ import annotations

import os
import re
from importlib.util import find_spec

from .interface import Framework

_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py")
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_PYTEST_SECTION = re.compile(rb"^\[(tool[.:])?pytest\b", re.MULTILINE)
_SETTINGS = "DJANGO_SETTINGS_MODULE"
_SETTINGS_IN_SCRIPT = re.compile(rb"""DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*["']([\w.]+)""")


def candidates() -> list[str]:
    """The frameworks to try in the working directory. The first that finds tests is the one."""
    has_pytest = find_spec("pytest") is not None
    if not (os.path.isfile("manage.py") or _SETTINGS in os.environ) or not find_spec("django"):
        return ["pytest"] if has_pytest else ["unittest"]
    if not has_pytest:
        return ["django"]
    if find_spec("pytest_django"):
        _name_django_settings()
        # pytest-django runs both kinds of test, but by default not those in an app's tests.py.
        if _is_pytest_configured() or not _has_file("tests.py"):
            return ["pytest", "django"]
    elif _is_pytest_configured() and _has_file("conftest.py"):
        return ["pytest", "django"]
    return ["django", "pytest"]


def load(name: str) -> Framework:
    if name == "pytest":
        from .pytest_framework import Pytest

        return Pytest()
    if name == "django":
        from .django_framework import Django

        return Django()
    from .unittest_framework import Unittest

    return Unittest()


def _name_django_settings() -> None:
    """Gives pytest-django the settings that manage.py uses, unless it has been given others."""
    configuration = b"".join(map(_read, (*_PYTEST_FILES, *_SHARED_FILES)))
    found = _SETTINGS_IN_SCRIPT.search(_read("manage.py"))
    if found and not re.search(rb"(?i)DJANGO_SETTINGS_MODULE|--ds\b", configuration):
        os.environ.setdefault(_SETTINGS, found[1].decode())


def _is_pytest_configured() -> bool:
    has_section = any(_PYTEST_SECTION.search(_read(name)) for name in _SHARED_FILES)
    return has_section or any(map(os.path.isfile, _PYTEST_FILES)) or _has_file("conftest.py")


def _has_file(name: str) -> bool:
    return any(name in files for _, _, files in os.walk(os.curdir))


def _read(name: str) -> bytes:
    try:
        with open(name, "rb") as file:
            return file.read()
    except OSError:
        return b""
