// Starts `mbhmpi lsp` for .mbr files.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("mbhmpi").get("path");
  const options = {
    documentSelector: [{ language: "mbr" }],
    // A file that an open one uses may change outside the editor.
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.mbr") },
  };
  client = new LanguageClient("mbhmpi", { command, args: ["lsp"] }, options);
  return client.start();
};

exports.deactivate = () => client?.stop();
