"""Modules of the standard library with calls that exercise them, for benchmarks/patch_safety.py."""

from __future__ import annotations

import resource
import signal
import sys
import types
from typing import Any

TEXTS = (
    '["", "a", "One two-part word.  And\\tmore of them", "  x\\n   y\\n\\n  z", "a" * 30 + " b"]'
)
PATHS = '["", "/", "a/b/../c", "//a//b/", "/a/b.tar.gz", "../.x", "a/./b"]'
LEVELS = "[0.0, 0.2, 0.5, 0.9, 1.0]"
BYTES = '[b"", b"a", b"ab=c \\n", b"caf\\xe9\\t\\nx" * 12, b"a_b =3D =\\nz"]'
COLOURS = ["rgb_to_hls", "hls_to_rgb", "rgb_to_hsv", "hsv_to_rgb", "rgb_to_yiq", "yiq_to_rgb"]
WORDS = """["", "a b", "a 'b c' \\"d\\\\\\"e\\" #f", "x\\\\ y;z", "it's"]"""

# For each module, expressions and the values that their variables take in turn.
PROBES: dict[str, list[tuple[str, dict[str, str]]]] = {
    "colorsys": [(f"{it}(a, b, c)", {"a": LEVELS, "b": LEVELS, "c": LEVELS}) for it in COLOURS],
    "textwrap": [
        ("wrap(t, w)", {"t": TEXTS, "w": "[0, 1, 7, 20]"}),
        ("fill(t, 9, max_lines=n, fix_sentence_endings=True)", {"t": TEXTS, "n": "[1, 2]"}),
        ("shorten(t, 12), dedent(t), indent(t, '> ')", {"t": TEXTS}),
    ],
    "fnmatch": [
        (
            "translate(p), fnmatch(n, p), filter([n], p)",
            {"p": '["*", "a?c", "[!a-c]*", "[]-]", "**.p[y", "[c-a]"]', "n": '["abc", "x.py"]'},
        )
    ],
    "shlex": [
        ("split(t, comments=c, posix=p)", {"t": WORDS, "c": "[False, True]", "p": "[False, True]"}),
        ("quote(t), join(t.split()), list(shlex(t, punctuation_chars=True))", {"t": WORDS}),
    ],
    "posixpath": [
        ("split(p), splitext(p), basename(p), dirname(p), isabs(p)", {"p": PATHS}),
        ("join(p, q)", {"p": PATHS, "q": PATHS}),
        ("commonpath([p, q])", {"p": PATHS, "q": PATHS}),
        ("relpath('/' + p, '/' + q)", {"p": PATHS, "q": PATHS}),
    ],
    "string": [
        ("capwords(t)", {"t": TEXTS}),
        (
            "Template(t).safe_substitute(a=1), Template(t).substitute(a=1)",
            {"t": '["$a", "${a}b $$", "$b", "x\\n$"]'},
        ),
        (
            "Formatter().format(t, 3, [4], k='v')",
            {"t": '["{} {}", "{0:>{0}} {1[0]}", "{k!r}", "{0} {}", "{k!x}"]'},
        ),
    ],
    "base64": [
        (f"{it}encode(b), {it}decode({it}encode(b))", {"b": BYTES})
        for it in ["b32", "b16", "a85", "b85", "urlsafe_b64"]
    ],
    "graphlib": [
        (
            "list(TopologicalSorter(g).static_order())",
            {"g": "[{}, {1: [2, 3], 2: [3]}, {1: [2], 2: [3], 3: [1]}, {1: [], 4: [1, 2]}]"},
        )
    ],
    "getopt": [
        (
            f"{it}(a.split(), 'ab:', ['long', 'lone=', 'x'])",
            {"a": '["-a -b 1 f", "-ab1 -- -a", "f --lone=2 --x", "--lon", "-c", "-b", "--x=1"]'},
        )
        for it in ["getopt", "gnu_getopt"]
    ],
    "reprlib": [
        ("repr(v)", {"v": "[[1] * 9, {3: (4,)}, 'a' * 50, 10**50, {2, 1}, [[[[[[[1]]]]]]]]"})
    ],
}
SECONDS = 0.2
MAX_BYTES = 1 << 30


class Overdue(BaseException):
    """The code has run for too long, as a fault can make it."""


def interrupt(*_: object) -> None:
    raise Overdue


def behaviour(name: str, source: str, called: set[int] | None = None) -> list[str]:
    """The result or the error of each probe. `called` gets the first line of each function run."""

    def note_call(frame: types.FrameType, event: str, _: object) -> None:
        if called is not None and event == "call" and frame.f_code.co_filename == name:
            called.add(frame.f_code.co_firstlineno)

    results: list[str] = []
    scope: dict[str, Any] = {"__name__": name}
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, limits[1]))
    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        exec(compile(source, name, "exec"), scope)  # noqa: S102
        sys.setprofile(None if called is None else note_call)
        for expression, variables in PROBES[name]:
            loops = " ".join(
                f"for {variable} in {values}" for variable, values in variables.items()
            )
            probe = eval(f"lambda {', '.join(variables)}: ({expression})", scope)
            for arguments in eval(f"[({', '.join(variables)},) {loops}]"):
                try:
                    results.append(repr(probe(*arguments)))
                except Exception as error:  # noqa: BLE001
                    results.append(type(error).__name__)
    except (Exception, Overdue) as error:  # noqa: BLE001
        return [type(error).__name__]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        resource.setrlimit(resource.RLIMIT_DATA, limits)
        sys.setprofile(None)
    return results
