"""Drives `mbhmpi lsp` with pygls's client. The variable MBHMPI names the binary."""

import os
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path

pytestmark = pytest.mark.asyncio

LIBRARY = """\
operator for.boundary {
  doc     "Runs a loop once [too] often."
  tags    off-by-one
  `range($n)` => `range($n + 1)`
  example `for i in range(n): use(i)` => `for i in range(n + 1): use(i)`
}

set loops = for.*
"""


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([os.environ["MBHMPI"], "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


class File:
    """An open file. A `‸` in its text marks the cursor."""

    def __init__(self, client, path):
        self.client, self.uri = client, path.as_uri()
        self.id = types.TextDocumentIdentifier(self.uri)

    async def open(self, text):
        before = text.partition("‸")[0].split("\n")
        self.cursor = types.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)
        item = types.TextDocumentItem(self.uri, "mbr", 1, text.replace("‸", ""))
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.settled()

    async def edit(self, start, end, text):
        place = types.Range(types.Position(*start), types.Position(*end))
        change = types.TextDocumentContentChangePartial(place, text)
        version = types.VersionedTextDocumentIdentifier(2, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
        return await self.settled()

    async def settled(self):
        await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        # The reply comes after the diagnostics of every open file.
        await self.symbols()
        return self

    @property
    def diagnostics(self):
        return list(self.client.diagnostics[self.uri])

    async def symbols(self):
        parameters = types.DocumentSymbolParams(self.id)
        return await self.client.text_document_document_symbol_async(parameters)

    async def completions(self):
        parameters = types.CompletionParams(self.id, self.cursor)
        items = await self.client.text_document_completion_async(parameters)
        return {item.label: item for item in items}

    async def hover(self):
        hover = await self.client.text_document_hover_async(types.HoverParams(self.id, self.cursor))
        return hover and hover.contents.value

    async def definition(self):
        """The file, and the text that is pointed at."""
        parameters = types.DefinitionParams(self.id, self.cursor)
        found = await self.client.text_document_definition_async(parameters)
        path, start, end = Path(to_fs_path(found.uri)), found.range.start, found.range.end
        return path.name, path.read_text().split("\n")[start.line][start.character : end.character]

    async def formatting(self):
        parameters = types.DocumentFormattingParams(self.id, types.FormattingOptions(2, True))
        return await self.client.text_document_formatting_async(parameters)


@pytest.fixture
def file(client, tmp_path):
    folder = tmp_path / "my rules é"
    folder.mkdir()
    (folder / "lib.mbr").write_text(LIBRARY)

    async def open_file(text, name="main.mbr"):
        if not (folder / name).exists():
            (folder / name).write_text(text.replace("‸", ""))
        return await File(client, folder / name).open(text)

    return open_file


async def test_an_error_is_placed_in_utf16_and_goes_when_mended(file):
    main = await file('use "lib.mbr"\r\noperator any.a { doc "🐍" in heder `a` => `b` }')
    [error] = main.diagnostics
    assert error.message == "unknown place `heder`\ndid you mean `header`?"
    assert error.range == types.Range(types.Position(1, 29), types.Position(1, 34))
    await main.edit((1, 29), (1, 34), "header")
    assert {it.severity for it in main.diagnostics} == {types.DiagnosticSeverity.Warning}


async def test_a_failed_example_is_an_error(file):
    rule = "rule r { match k: _ apply any.a at k }"
    main = await file("operator any.a { `a` => `b` example `a` => `c` }" + rule)
    assert ["it gives `b`" in it.message for it in main.diagnostics] == [True]


async def test_an_unsaved_change_reaches_the_file_that_uses_it(file):
    main = await file('use "lib.mbr"\nrule r { match k: for apply loops at k }')
    library = await file(LIBRARY, "lib.mbr")
    assert main.diagnostics == []
    await library.edit((7, 12), (7, 15), "fro")
    [error] = main.diagnostics
    assert error.range.start == types.Position(0, 4)
    assert error.related_information[0].location.uri == library.uri


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("ru‸", "rule", "doc"),
        ("use std:‸", "std:security", "rule"),
        ("operator ‸", "while.", "loops"),
        ("operator any.a { ‸", "example", "rule"),
        ("operator any.a { in ‸", "header", "locals"),
        ("operator any.a { tags a, ‸", "off-by-one", "doc"),
        ("operator any.a { `f($x, $$xs)` => `g($‸", "$$xs", "parent"),
        ("operator any.a { `f($x)` => `` `g($y)` => `` where ‸", "$y", "$x"),
        ("operator any.a { `$x` => `` where $x ‸", "resembles", "int"),
        ("operator any.a { `$x` => `` where $x is int | ‸", "str", "has"),
        ("operator any.a { `$x` => `` where $y in ‸", "locals", "header"),
        ("operator any.a { `$x` => `` where it is statement ‸", "example", "has"),
        ("set s = loops - ‸", "for.boundary", "rule"),
        ("set s = tag:‸", "off-by-one", "loops"),
        ("rule r { match k: for { ...‸", "while", "loops"),
        ("rule r { match k: for apply for.b‸", "for.boundary", "while"),
        ("rule r { match outer: for { inner: if } apply loops at ‸", "inner", "loops"),
    ],
)
async def test_completion_fits_the_place(file, text, offered, withheld):
    completions = await (await file('use "lib.mbr"\n' + text)).completions()
    assert offered in completions
    assert withheld not in completions


async def test_completion_replaces_the_whole_dotted_name(file):
    completions = await (await file('use "lib.mbr"\nset s = for.b‸')).completions()
    assert completions["for.boundary"].text_edit.range.start == types.Position(1, 8)


@pytest.mark.parametrize("text", ["# set s = ‸", 'operator any.a { doc "in ‸" }'])
async def test_prose_gets_no_completion(file, text):
    assert await (await file(text)).completions() == {}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("set s = for.bou‸ndary", "for i in range(n + 1): use(i)"),
        ("set s = ‸for.boundary", r"Runs a loop once \[too\] often."),
        ("rule r { match k: _ apply loo‸ps at k }", "- `for.boundary`"),
        ("operator any.‸a { `a` => `b` example `c` => none }", "# has no mutant"),
        ("operator any.a { `$x` => `` where $x is i‸nt }", "An integer literal."),
    ],
)
async def test_hover_explains(file, text, shown):
    assert shown in await (await file('use "lib.mbr"\n' + text)).hover()


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ('use "lib.mbr" set s = for.bou‸ndary', ("lib.mbr", "for.boundary")),
        ('use "li‸b.mbr"', ("lib.mbr", "")),
        ("use s‸td:security", ("security.mbr", "")),
        ("use std:security set s = any.shell_‸true", ("security.mbr", "any.shell_true")),
        ("rule r { match outer: for apply for.* at out‸er }", ("main.mbr", "outer")),
        ("operator any.a { `f($$xs)` => `g($$x‸s)` }", ("main.mbr", "$$xs")),
    ],
)
async def test_definition(file, text, target):
    assert await (await file(text)).definition() == target


async def test_formatting_and_symbols(file):
    main = await file("set s=for.* # 🐍\nrule r{match k:_ apply s at k}")
    [edit] = await main.formatting()
    assert edit.new_text == "set s = for.*  # 🐍\n\nrule r {\n  match k: _\n  apply s at k\n}\n"
    assert edit.range.end == types.Position(1, 30)
    assert [symbol.name for symbol in await main.symbols()] == ["s", "r"]
    assert await (await file("set s=", "broken.mbr")).formatting() is None


async def test_every_position_of_a_broken_file_gets_an_answer(file):
    text = '\ufeffuse std: "é\noperator ..a{`$🐍$$`=>`${`where $ is|(/\n}}rule{match:at tag:-```'
    main = await file(text)
    for line, content in enumerate([*text.split("\n"), ""]):
        for character in range(len(content) + 3):
            main.cursor = types.Position(line, character)
            await main.hover()
            await main.completions()
    assert main.diagnostics


async def test_names_are_found_behind_their_namespace(file):
    main = await file('use "lib.mbr" as lib\napply lib::for.bou‸ndary')
    assert {"lib::for.boundary", "lib::loops"} <= (await main.completions()).keys()
    assert await main.definition() == ("lib.mbr", "for.boundary")


async def test_a_named_condition_is_explained_where_it_is_called(file):
    main = await file("condition deep() = it inside loop\ncondition b() = not de‸ep()")
    assert "it inside loop" in await main.hover()
    assert await main.definition() == ("main.mbr", "deep")


async def test_blocks_and_classes_follow_inside(file):
    main = await file("rule r { match k: _ apply * at k where it inside loop | ‸")
    assert {"handler", "logging"} <= (await main.completions()).keys()
