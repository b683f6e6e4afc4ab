import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

// Files are chosen by name, since other extensions give dbt's files language ids of their own.
const documentSelector = [{ scheme: "file", pattern: "**/*.{sql,py,yml,yaml,toml,json,csv,md,tf,properties}" }];

let client: LanguageClient | undefined;

async function start(output: vscode.OutputChannel): Promise<void> {
  const command = vscode.workspace.getConfiguration("pipelint").get<string>("path") || "pipelint";
  const server = { command, args: ["lsp"] };
  client = new LanguageClient("pipelint", "pipelint", server, { documentSelector, outputChannel: output });
  try {
    await client.start();
  } catch {
    client = undefined;
    void vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install pipelint, or set pipelint.path.`);
  }
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
  client = undefined;
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("pipelint");
  let started = start(output);
  // Chained, so that two quick restarts cannot leave two servers running.
  const restart = () => {
    started = started.then(deactivate).then(() => start(output));
    return started;
  };
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("pipelint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("pipelint.path")) void restart();
    }),
  );
  await started;
}
