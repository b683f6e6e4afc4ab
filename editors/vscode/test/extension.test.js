// Runs the extension against the real server. VS Code is stood in for, and so is its client library, which
// cannot be loaded without it; the protocol underneath is the library's own.
const assert = require("node:assert");
const { spawn } = require("node:child_process");
const path = require("node:path");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { transformSync } = require("esbuild");
const { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } = require("node:fs");
const { tmpdir } = require("node:os");
const rpc = require("vscode-jsonrpc/node");

const demo = path.resolve(__dirname, "../../../fixtures/demo");

class LanguageClient {
  constructor(_id, _name, server) {
    this.server = server;
  }

  async start() {
    const child = spawn(this.server.command, this.server.args);
    await new Promise((resolve, reject) => child.on("spawn", resolve).on("error", reject));
    const streams = [new rpc.StreamMessageReader(child.stdout), new rpc.StreamMessageWriter(child.stdin)];
    this.connection = rpc.createMessageConnection(...streams);
    this.connection.listen();
    await this.sendRequest("initialize", { capabilities: {}, rootUri: pathToFileURL(demo).href });
  }

  isRunning = () => this.connection !== undefined;
  sendRequest = (...request) => this.connection.sendRequest(...request);

  async dispose() {
    await this.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    this.connection.dispose();
  }
}

// Gives the extension, and what it has registered with the editor and shown in it.
async function activate(program, folder = __dirname) {
  const editor = { commands: {}, errors: [], shown: [] };
  const vscode = {
    EventEmitter: class {},
    Uri: { from: (parts) => parts },
    ViewColumn: { Beside: "beside" },
    commands: { registerCommand: (name, run) => Object.assign(editor.commands, { [name]: run }) },
    window: {
      createOutputChannel: () => ({}),
      showErrorMessage: (message) => editor.errors.push(message),
      showTextDocument: async (uri, { viewColumn }) =>
        editor.shown.push([viewColumn, await editor.provider.provideTextDocumentContent(uri)]),
    },
    workspace: {
      getConfiguration: () => ({ get: () => program }),
      onDidChangeConfiguration: () => {},
      onDidChangeTextDocument: () => {},
      registerTextDocumentContentProvider: (_scheme, provider) => Object.assign(editor, { provider }),
    },
  };
  editor.open = (name) => {
    const url = pathToFileURL(path.join(demo, name));
    vscode.window.activeTextEditor = {
      document: { uri: { scheme: "file", path: url.pathname, toString: () => url.href } },
    };
  };
  const source = readFileSync(path.join(__dirname, "../src/extension.ts"), "utf8");
  const extension = {};
  const load = new Function("module", "require", transformSync(source, { loader: "ts", format: "cjs" }).code);
  load(extension, (name) => ({ vscode, "vscode-languageclient/node": { LanguageClient } })[name] ?? require(name));
  await extension.exports.activate({ subscriptions: [], asAbsolutePath: (name) => path.join(folder, name) });
  return { editor, deactivate: extension.exports.deactivate };
}

test("it shows a model's SQL beside it, also after a restart, and says why another file has none", async () => {
  const { editor, deactivate } = await activate(process.env.PIPELINT);
  await editor.commands["pipelint.restart"]();
  for (const name of ["analytics/models/staging/stg_orders.sql", "dags/refresh_orders.py"]) {
    editor.open(name);
    await editor.commands["pipelint.showCompiledSql"]();
  }
  await deactivate();
  assert.strictEqual(editor.shown[0][0], "beside");
  assert.match(editor.shown[0][1], /from raw\.storefront\.orders/);
  assert.match(editor.shown[1][1], /^-- .* holds no SQL/);
});

test("it says so when the program is missing", async () => {
  const { editor } = await activate("no-such-pipelint");
  assert.match(editor.errors[0], /Cannot run "no-such-pipelint lsp"/);
});

test("it runs the program that it holds, unless the setting names another", async (context) => {
  const folder = mkdtempSync(path.join(tmpdir(), "pipelint-"));
  context.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(path.join(folder, "dist/bin"), { recursive: true });
  symlinkSync(process.env.PIPELINT, path.join(folder, "dist/bin/pipelint"));
  const { editor, deactivate } = await activate("", folder);
  await deactivate();
  assert.deepStrictEqual(editor.errors, []);
  assert.match((await activate("another", folder)).editor.errors[0], /Cannot run "another lsp"/);
});
