"""Measures what it costs to extract histories, and to learn from the extracts.

    python3 benchmarks/learning_cost.py extract MBHMPI WORK OWNER/NAME=CLONE...
    python3 benchmarks/learning_cost.py learn MBHMPI WORK [FLAGS OF `mine`...]

`extract` writes an extract of each history into the directory WORK, and brings it up to date at
once. `learn` mines every hundredth fix of those, every tenth, and all. It exits 1 if ten times the
fixes take over twelve times the time, or if any run takes 2 GB.
"""

from __future__ import annotations

import gzip
import json
import statistics
import sys
import tempfile
from itertools import islice
from pathlib import Path

from cost import Cost, measure

MAX_GROWTH = 12
MAX_MEGABYTES = 2000


def extract(mbhmpi: str, work: Path, sources: list[str]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    titles = ("changes", "fixes", "edits", "file, MB", "CPU, s", "update, s", "memory, MB")
    print(f"{'':30}" + "".join(f"{title:>12}" for title in titles))
    rows = []
    for source in sources:
        name = source.split("=")[0]
        path, summary = work / f"{name.replace('/', '+')}.mbx", work / "summary.json"
        path.unlink(missing_ok=True)
        command: list[str | Path] = [mbhmpi, "extract", source, "-o", path, "--json"]
        first, update = measure(command, summary), measure(command, summary)
        counts = json.loads(summary.read_text())
        sizes = [counts["changes"], counts["fixes"], counts["edits"], counts["bytes"] / 1e6]
        rows.append([*sizes, first.cpu_seconds, update.cpu_seconds, first.megabytes])
        show(name, rows[-1])
    columns = list(zip(*rows))
    show("least", [min(column) for column in columns])
    show("median", [statistics.median(column) for column in columns])
    show("mean", [statistics.mean(column) for column in columns])
    show("most", [max(column) for column in columns])


def show(name: str, row: list[float]) -> None:
    print(f"{name:30}" + "".join(f"{number:12,.1f}" for number in row), flush=True)


def thinned(extract: Path, step: int, folder: Path) -> Path:
    """A copy of an extract with every nth of its fixes and of its present files."""
    with gzip.open(extract) as lines:
        header = json.loads(next(lines))
        records = list(islice(lines, header["records"]))[::step]
        files = list(lines)[::step]
    header.update(records=len(records), present_files=len(files))
    copy = folder / extract.name
    text = b"".join([json.dumps(header).encode(), b"\n", *records, *files])
    copy.write_bytes(gzip.compress(text, compresslevel=1))
    return copy


def learn(mbhmpi: str, work: Path, flags: list[str]) -> bool:
    extracts = sorted(work.glob("*.mbx"))
    costs: list[Cost] = []
    for step in (100, 10, 1):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            sources = extracts if step == 1 else [thinned(it, step, folder) for it in extracts]
            cost = measure([mbhmpi, "mine", *sources, "--json", *flags], folder / "mined.json")
            mined = json.loads((folder / "mined.json").read_text())
        growth = f", {cost.cpu_seconds / costs[-1].cpu_seconds:.1f} times as long" if costs else ""
        print(
            f"1 in {step}: {mined['learned']['edits']:,} edits in the sample and "
            f"{mined['learned']['unsampled']:,} fixes beyond it, {len(mined['operators'])} "
            f"operators, {cost.megabytes:,.0f} MB, {cost.cpu_seconds:.1f} s of CPU{growth}",
            flush=True,
        )
        costs.append(cost)
    is_linear = all(b.cpu_seconds <= MAX_GROWTH * a.cpu_seconds for a, b in zip(costs, costs[1:]))
    return is_linear and all(cost.megabytes < MAX_MEGABYTES for cost in costs)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["extract"] and len(arguments) > 3:
        extract(arguments[1], Path(arguments[2]), arguments[3:])
    elif arguments[:1] == ["learn"] and len(arguments) > 2:
        sys.exit(0 if learn(arguments[1], Path(arguments[2]), arguments[3:]) else 1)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
