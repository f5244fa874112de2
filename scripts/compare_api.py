"""Compares the public Rust items of two versions of the workspace, as rustdoc's JSON has them.

    python3 scripts/compare_api.py RELEASED_DOC_DIRECTORY CURRENT_DOC_DIRECTORY

It exits with 1 if a released item is gone or has changed, or if a new item is not hidden. That is
stricter than semantic versioning, and is what docs/compatibility.md promises.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Item = dict[str, Any]
# An item's path, and one thing about it that a user's program may rely on.
Fact = tuple[str, str]


class Crate:
    def __init__(self, path: Path) -> None:
        document = json.loads(path.read_text(encoding="utf-8"))
        self.items: dict[str, Item] = document["index"]
        self.paths: dict[str, Item] = document["paths"]
        self.facts = set(self.facts_of(self.items[str(document["root"])], path.stem))

    def members(self, ids: list[int | None]) -> list[Item]:
        return [self.items[str(id)] for id in ids if str(id) in self.items]

    def portable(self, value: Any) -> Any:
        """The JSON without ids, and without the private modules that a type may move between."""
        if isinstance(value, list):
            return [self.portable(member) for member in value]
        if not isinstance(value, dict):
            return value
        if "id" in value and "path" in value:
            path = self.paths.get(str(value["id"]), {"path": [value["path"]]})["path"]
            return [path[0], path[-1], self.portable(value["args"])]
        return {key: self.portable(member) for key, member in value.items()}

    def text(self, value: Any) -> str:
        return json.dumps(self.portable(value), sort_keys=True)

    def facts_of(self, item: Item, path: str) -> Iterator[Fact]:
        [(kind, inner)] = item["inner"].items()
        children: list[Item] = []
        if kind == "module":
            children = self.members(inner["items"])
        elif kind == "use" and str(inner["id"]) in self.items:
            exported = path if inner["is_glob"] else f"{path}::{inner['name']}"
            yield from self.facts_of(self.items[str(inner["id"])], exported)
        elif kind == "use":
            yield f"{path}::{inner['name']}", f"is {inner['source']}"
        elif kind in ("struct", "enum", "variant", "trait"):
            ids, is_closed = parts(inner)
            children = self.members(ids)
            yield path, f"is a {kind} with generics {self.text(inner.get('generics'))}"
            # Users may build or match such a type whole, so even a hidden addition breaks them.
            if is_closed and "non_exhaustive" not in item["attrs"]:
                yield path, f"has exactly {[child['name'] for child in children]}"
            for block in self.members(inner.get("impls", [])):
                yield from self.facts_of_impl(block["inner"]["impl"], path)
        elif kind == "function":
            inputs = [type for _, type in inner["sig"]["inputs"]]
            signature = [inner["header"], inner["generics"], inputs, inner["sig"]["output"]]
            yield path, f"has the signature {self.text(signature)}"
        else:
            # The value of a constant may change, and its type may not.
            type = inner["type"] if isinstance(inner, dict) and "type" in inner else inner
            yield path, f"is a {kind} of type {self.text(type)}"
        for child in children:
            is_export = "use" in child["inner"]
            yield from self.facts_of(child, path if is_export else f"{path}::{child['name']}")

    def facts_of_impl(self, block: Item, path: str) -> Iterator[Fact]:
        if block["trait"] is None:
            for member in self.members(block["items"]):
                yield from self.facts_of(member, f"{path}::{member['name']}")
        # `Freeze` is the compiler's own, and no program can name it.
        elif not (
            block["blanket_impl"] or block["is_negative"] or block["trait"]["path"] == "Freeze"
        ):
            yield path, f"implements {self.text(block['trait'])} for {self.text(block['for'])}"


def parts(definition: Item) -> tuple[list[int | None], bool]:
    """The ids of the public fields, variants or trait items, and whether there are no others."""
    if "variants" in definition:
        return definition["variants"], not definition["has_stripped_variants"]
    if "kind" not in definition:
        return definition["items"], True
    if isinstance(definition["kind"], str):
        return [], True
    [(shape, fields)] = definition["kind"].items()
    if shape == "tuple":
        return fields, None not in fields
    return fields["fields"], not fields["has_stripped_fields"]


def differences(released: set[Fact], current: set[Fact]) -> Iterator[str]:
    released_paths, current_paths = ({path for path, _ in facts} for facts in (released, current))
    for path in sorted(released_paths - current_paths):
        yield f"{path} is gone or hidden"
    for path, fact in sorted(released - current):
        if path in current_paths:
            yield f"{path}: it no longer holds that it {fact}"
    for path in sorted(current_paths - released_paths):
        yield f"{path} is new, so it must be private or #[doc(hidden)]"


def main() -> int:
    released, current = (
        {fact for path in Path(directory).glob("*.json") for fact in Crate(path).facts}
        for directory in sys.argv[1:]
    )
    found = list(differences(released, current))
    print(*found, f"{len(released)} facts compared, {len(found)} differences", sep="\n")
    return 1 if found or not released else 0


if __name__ == "__main__":
    sys.exit(main())
