"""pygls's client starts `rulekit lsp` and talks to it as an editor would."""

import asyncio
import os
import sys
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

BASE = 'game "Base"\nplayers 2\nsetting goal = 5 "Reach <b>{goal}</b>."\nrule end "End.":\n  when player takes a turn if goal > 0: player wins\n'  # noqa: E501
VARIANT = (
    'variant "V" of base\r\nexample "🐞" for edn:\r\n  expect goal is 5\r\nkind k:\r\n  |name|\r\n  |a|\r\n'
)


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.published = asyncio.Queue()

        @self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params):
            self.published.put_nowait(params)

    def open(self, uri, text):
        self.text_document_did_open(
            lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "rules", 1, text))
        )

    def type(self, uri, text):
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.text_document_did_change(
            lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(2, uri), [change])
        )

    async def diagnostics(self, uri):
        while (latest := await self.published.get()).uri != uri:
            pass
        return list(latest.diagnostics)


def span(line, start, end):
    return lsp.Range(lsp.Position(line, start), lsp.Position(line, end))


async def edit_a_variant(editor, folder):
    base, variant = (folder / "base.rules").as_uri(), (folder / "my variant.rules").as_uri()
    this = lsp.TextDocumentIdentifier(variant)
    prefers_bytes = lsp.ClientCapabilities(
        general=lsp.GeneralClientCapabilities(position_encodings=["utf-8", "utf-16"])
    )
    offered = (await editor.initialize_async(lsp.InitializeParams(prefers_bytes))).capabilities
    editor.initialized(lsp.InitializedParams())
    assert offered.position_encoding == "utf-16"

    editor.open(variant, VARIANT)
    (mistake,) = await editor.diagnostics(variant)
    assert (mistake.code, mistake.range) == ("E401", span(1, 17, 20))
    asked = lsp.CodeActionParams(this, mistake.range, lsp.CodeActionContext([mistake]))
    (action,) = await editor.text_document_code_action_async(asked)
    assert list(action.edit.changes[variant]) == [lsp.TextEdit(mistake.range, "end")]

    # The file has a mistake, and all else still works.
    on_goal = lsp.Position(2, 11)
    hover = await editor.text_document_hover_async(lsp.HoverParams(this, on_goal))
    assert hover.contents == lsp.MarkupContent("plaintext", "setting goal = 5\n\nReach <b>5</b>.")
    place = await editor.text_document_definition_async(lsp.DefinitionParams(this, on_goal))
    assert place == lsp.Location(base, span(2, 8, 12))
    items = await editor.text_document_completion_async(lsp.CompletionParams(this, on_goal))
    assert lsp.TextEdit(span(2, 9, 11), "goal") in [item.text_edit for item in items]
    asked = lsp.DocumentFormattingParams(this, lsp.FormattingOptions(2, True))
    edits = await editor.text_document_formatting_async(asked)
    assert [edit.new_text for edit in edits] == ["  | name |", "  | a    |"]
    tokens = await editor.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(this))
    kinds = offered.semantic_tokens_provider.legend.token_types
    assert list(tokens.data[:10]) == [0, 0, 7, kinds.index("keyword"), 0, 0, 8, 3, kinds.index("string"), 0]

    # A base counts as it stands in the editor, until it is closed.
    editor.open(base, BASE.replace("rule end", "rule edn"))
    assert await editor.diagnostics(variant) == []
    editor.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(base)))
    assert await editor.diagnostics(variant) == [mistake]
    editor.type(variant, VARIANT.replace("edn", "end"))
    assert await editor.diagnostics(variant) == []

    editor.open("untitled:1", 'variant "V" of pig\ndrop rule nope')
    assert [found.range for found in await editor.diagnostics("untitled:1")] == [span(1, 10, 14)]
    await editor.shutdown_async(None)
    editor.exit(None)


def test_an_editor_drives_the_server(folder):
    (folder / "base.rules").write_text(BASE)

    async def session():
        editor = Editor()
        checkout = {"PYTHONPATH": str(Path(__file__).parents[2])}
        await editor.start_io(sys.executable, "-m", "rulekit", "lsp", "--stdio", env=os.environ | checkout)
        try:
            await asyncio.wait_for(edit_a_variant(editor, folder.resolve()), 60)
        except BaseException:
            editor._server.kill()
            raise
        finally:
            await editor.stop()
        return editor._server.returncode

    assert asyncio.run(session()) == 0
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("base.rules", BASE)]
