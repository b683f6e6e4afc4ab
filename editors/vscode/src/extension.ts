import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

// Files are chosen by name, since other extensions give dbt's files language ids of their own.
const documentSelector = [{ scheme: "file", pattern: "**/*.{sql,py,yml,yaml,toml,json,csv,md,tf,properties}" }];

let client: LanguageClient | undefined;

// Only the packages for one platform hold the program.
function findProgram(context: vscode.ExtensionContext): string {
  const chosen = vscode.workspace.getConfiguration("pipelint").get<string>("path");
  const bundled = context.asAbsolutePath(`dist/bin/pipelint${process.platform === "win32" ? ".exe" : ""}`);
  return chosen || (existsSync(bundled) ? bundled : "pipelint");
}

async function start(context: vscode.ExtensionContext, output: vscode.OutputChannel): Promise<void> {
  const command = findProgram(context);
  const server = { command, args: ["lsp"] };
  client = new LanguageClient("pipelint", "pipelint", server, { documentSelector, outputChannel: output });
  try {
    await client.start();
  } catch {
    client = undefined;
    void vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install pipelint, or set pipelint.path.`);
  }
}

const compiledScheme = "pipelint-compiled";

// The query of a compiled document's address is that of its model.
class CompiledSql implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    try {
      const request = { textDocument: { uri: uri.query } };
      return (await client?.sendRequest<{ sql: string } | null>("pipelint/compiledSql", request))?.sql ?? "";
    } catch (error) {
      return `-- ${error instanceof Error ? error.message : error}\n`;
    }
  }

  // An edit of a macro or a setting may change any model.
  refresh(edited: vscode.Uri): void {
    if (edited.scheme !== "file") return;
    for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === compiledScheme) this.changes.fire(uri);
  }
}

async function showCompiledSql(): Promise<void> {
  const model = vscode.window.activeTextEditor?.document.uri;
  if (model?.scheme !== "file") return;
  const path = model.path.replace(/\.\w+$/, ".compiled.sql");
  const uri = vscode.Uri.from({ scheme: compiledScheme, path, query: model.toString() });
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
  client = undefined;
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("pipelint");
  let started = start(context, output);
  // Chained, so that two quick restarts cannot leave two servers running.
  const restart = () => {
    started = started.then(deactivate).then(() => start(context, output));
    return started;
  };
  const compiled = new CompiledSql();
  context.subscriptions.push(
    output,
    vscode.workspace.registerTextDocumentContentProvider(compiledScheme, compiled),
    vscode.workspace.onDidChangeTextDocument((event) => compiled.refresh(event.document.uri)),
    vscode.commands.registerCommand("pipelint.showCompiledSql", showCompiledSql),
    vscode.commands.registerCommand("pipelint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("pipelint.path")) void restart();
    }),
  );
  await started;
}
