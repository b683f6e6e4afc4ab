"""A small editor around pytest-lsp's client, which parses every message and checks it against the protocol."""

import asyncio
import re
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import unquote

from harness import ENVIRONMENT, PIPELINT
from lsprotocol import types
from lsprotocol.converters import get_converter
from pytest_lsp import ClientServerConfig

PATIENCE = 120  # seconds; only a hung server takes that long

MODERN = {
    "workspace": {
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create", "rename"]},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}},
    },
}
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def line_starts(text):
    return [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))]


class Editor:
    """Files are named by their paths from the repository's folder."""

    def __init__(self, client, repository):
        self.client = client
        self.repository = repository
        self.buffers = {}
        self.versions = {}
        self.registrations = []
        self.traces = []
        self.server = None
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: self.registrations.extend(params.registrations))
        client.feature(types.LOG_TRACE)(lambda params: self.traces.append(params.message))

    def uri(self, name):
        return (self.repository.path / name).as_uri()

    def name(self, uri):
        return Path(unquote(uri.removeprefix("file://"))).relative_to(self.repository.path).as_posix()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        if name in self.buffers:
            return self.buffers[name]
        return self.repository.read(name).removeprefix("\ufeff") if (self.repository.path / name).is_file() else ""

    def position(self, name, offset):
        codec, unit = CODECS[self.server.position_encoding]
        starts = line_starts(self.text(name)[:offset])
        return types.Position(len(starts) - 1, len(self.text(name)[starts[-1] : offset].encode(codec)) // unit)

    def offset(self, name, position):
        codec, unit = CODECS[self.server.position_encoding]
        start = line_starts(self.text(name))[position.line]
        return start + len(self.text(name)[start:].encode(codec)[: position.character * unit].decode(codec))

    def slice(self, name, where):
        return self.text(name)[self.offset(name, where.start) : self.offset(name, where.end)]

    def open(self, name, text=None):
        self.buffers[name] = self.text(name) if text is None else text
        self.versions[name] = self.versions.get(name, 0) + 1
        item = types.TextDocumentItem(self.uri(name), "plaintext", self.versions[name], self.buffers[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def splice(self, name, begin, end, new):
        if name not in self.buffers:
            self.open(name)
        where = types.Range(self.position(name, begin), self.position(name, end))
        self.buffers[name] = self.buffers[name][:begin] + new + self.buffers[name][end:]
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(version=self.versions[name], uri=self.uri(name))
        change = types.TextDocumentContentChangePartial(range=where, text=new)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def replace(self, name, old, new):
        begin = self.text(name).index(old)
        self.splice(name, begin, begin + len(old), new)

    def save(self, name):
        self.repository.write({name: self.buffers[name]})
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        del self.buffers[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def notice(self, *names):
        """Report changes on disk, as a file watcher does."""
        events = [types.FileEvent(self.uri(name), types.FileChangeType.Changed) for name in names]
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))

    def apply(self, edit):
        by_uri = dict(edit.changes or {})
        for change in edit.document_changes or []:
            if isinstance(change, types.CreateFile):
                self.repository.write({self.name(change.uri): ""})
                continue
            if isinstance(change, types.RenameFile):
                (self.repository.path / self.name(change.old_uri)).rename(
                    self.repository.path / self.name(change.new_uri)
                )
                self.notice(self.name(change.old_uri), self.name(change.new_uri))
                continue
            name = self.name(change.text_document.uri)
            assert change.text_document.version == (self.versions[name] if name in self.buffers else None)
            by_uri[change.text_document.uri] = change.edits
        for uri, edits in by_uri.items():
            name = self.name(uri)
            splices = [(self.offset(name, e.range.start), self.offset(name, e.range.end), e.new_text) for e in edits]
            for splice in sorted(splices, key=lambda splice: splice[0])[::-1]:
                self.splice(name, *splice)

    async def diagnostics(self):
        """By file. The server publishes before it answers any request, so one serves to wait for them."""
        nowhere = types.HoverParams(types.TextDocumentIdentifier("untitled:wait"), types.Position(0, 0))
        await asyncio.wait_for(self.client.text_document_hover_async(nowhere), PATIENCE)
        return {self.name(uri): list(items) for uri, items in self.client.diagnostics.items() if items}

    async def found(self):
        """The rule and path of each diagnostic."""
        return sorted((item.code, name) for name, items in (await self.diagnostics()).items() for item in items)

    async def until(self, condition):
        """Wait without sending anything."""

        async def poll():
            while not condition():
                await asyncio.sleep(0.02)

        await asyncio.wait_for(poll(), PATIENCE)

    def cursor(self, name, marked):
        """The place of the `|` in a piece of the file's text."""
        offset = self.text(name).index(marked.replace("|", "")) + marked.index("|")
        return {"text_document": self.document(name), "position": self.position(name, offset)}

    async def definition(self, name, marked):
        """The file and the text of each target."""
        places = await self.client.text_document_definition_async(types.DefinitionParams(**self.cursor(name, marked)))
        return [(self.name(place.uri), self.slice(self.name(place.uri), place.range)) for place in places or []]

    async def references(self, name, marked):
        params = types.ReferenceParams(types.ReferenceContext(True), **self.cursor(name, marked))
        places = await self.client.text_document_references_async(params)
        return [(self.name(place.uri), self.slice(self.name(place.uri), place.range)) for place in places]

    async def rename(self, name, marked, new_name):
        params = types.RenameParams(new_name=new_name, **self.cursor(name, marked))
        self.apply(await self.client.text_document_rename_async(params))

    async def hover(self, name, marked):
        result = await self.client.text_document_hover_async(types.HoverParams(**self.cursor(name, marked)))
        return result and result.contents.value

    async def completions(self, name, marked):
        items = await self.client.text_document_completion_async(types.CompletionParams(**self.cursor(name, marked)))
        return {item.label: item for item in items or []}

    async def actions(self, name, marked, only=None):
        position = self.cursor(name, marked)["position"]
        context = types.CodeActionContext([], only=only)
        params = types.CodeActionParams(self.document(name), types.Range(position, position), context)
        return {action.title: action for action in await self.client.text_document_code_action_async(params) or []}


@asynccontextmanager
async def editing(repository, capabilities=MODERN, folders=("",), **more):
    client = await ClientServerConfig([str(PIPELINT), "lsp", "--stdio"], server_env=ENVIRONMENT).start()
    editor = Editor(client, repository)
    if isinstance(capabilities, dict):
        capabilities = get_converter().structure(capabilities, types.ClientCapabilities)
    folders = [types.WorkspaceFolder(editor.uri(name), name) for name in folders]
    params = types.InitializeParams(capabilities, workspace_folders=folders or None, **more)
    editor.server = (await client.initialize_session(params)).capabilities
    try:
        yield editor
    finally:
        await asyncio.wait_for(client.shutdown_session(), PATIENCE)
        await client.stop()
    assert [entry.message for entry in client.log_messages] == []
