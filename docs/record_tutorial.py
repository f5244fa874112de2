"""Plays the session of docs/tutorial.md in a real terminal, and prints it as an asciicast.

It needs bash, vim and mbhmpi on the PATH. To make the tutorial's picture:

    python3 docs/record_tutorial.py | npx svg-term-cli --window --out docs/tutorial.svg
"""

import codecs
import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).parent.parent / "examples" / "window" / "window.py"
COLUMNS, ROWS = 100, 30
VARIABLES = {
    "EDITOR": "vim --clean -n --cmd 'set number background=dark'",
    "LANG": "C.UTF-8",
    "PS1": "$ ",
    "TERM": "screen",
}
# The line to type, the text that answers it, and the seconds that a viewer gets to read that.
STEPS = [
    ("mbhmpi inspect window.py::window_maxima -n 3 --seed 7", "Next?", 2.5),
    ("edit", "first_alarm", 2.5),
    (":9s/- size/- size + 1/", "", 1),
    (":12s/</>/", "", 1),
    (":wq", "Next?", 3),
    ("hint", "Next?", 2.5),
    ("edit", "first_alarm", 1),
    (":6s/if/if size < 1 or/", "", 1),
    (":10s/0/values[start]/", "", 1),
    (":11s/(start/(start + 1/", "", 1.5),
    (":wq", "Next?", 3),
    ("mutate again", "Next?", 3),
    ("edit", "first_alarm", 2),
    (":6s/<=/</", "", 0.7),
    (":11s/- 1/+ 1/", "", 0.7),
    (":12s/start/index/", "", 1),
    (":wq", "Apply them", 4),
    ("yes", "Applied", 4),
]


class Terminal:
    def __init__(self, folder: str) -> None:
        self.keyboard, device = os.openpty()
        subprocess.run(["stty", "cols", str(COLUMNS), "rows", str(ROWS)], stdin=device, check=True)
        variables = {"PATH": os.environ["PATH"], **VARIABLES}
        command = ["setsid", "--ctty", "bash", "--norc", "--noediting"]
        self.shell = subprocess.Popen(
            command, stdin=device, stdout=device, stderr=device, cwd=folder, env=variables
        )
        self.start, self.decoder = time.monotonic(), codecs.getincrementaldecoder("utf-8")()

    def watch(self, seconds: float) -> str:
        """Records for so long, and returns what was written."""
        end, written = time.monotonic() + seconds, ""
        while select.select([self.keyboard], [], [], max(end - time.monotonic(), 0))[0]:
            text = self.decoder.decode(os.read(self.keyboard, 1 << 16))
            print(json.dumps([round(time.monotonic() - self.start, 2), "o", text]))
            written += text
        return written

    def enter(self, line: str) -> None:
        for start in range(0, len(line), 2):
            os.write(self.keyboard, line[start : start + 2].encode())
            self.watch(0.08)
        self.watch(0.4)
        os.write(self.keyboard, b"\r")


def main() -> None:
    print(json.dumps({"version": 2, "width": COLUMNS, "height": ROWS}))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(EXAMPLE, folder))
        terminal = Terminal(folder)
        try:
            terminal.watch(1)
            for line, answer, seconds in STEPS:
                terminal.enter(line)
                if answer not in (written := terminal.watch(seconds)):
                    sys.exit(f"{line!r} was not answered with {answer!r}, but with {written!r}")
            # The last picture lasts until the next event.
            terminal.enter("")
        finally:
            terminal.shell.kill()
        if "best = values[start]" not in copy.read_text(encoding="utf-8"):
            sys.exit("the fix did not reach the file")


if __name__ == "__main__":
    main()
