//! The language server and the editors' files, in the programs that use them.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, in_repository};

const BINARY: &str = env!("CARGO_BIN_EXE_mbhmpi");

/// What the server does with these messages, after the handshake.
fn session(messages: &[Value]) -> Outcome {
    let handshake = [
        json!({ "id": 0, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "initialized", "params": {} }),
    ];
    let frame = |message: &Value| {
        let mut message = message.clone();
        message["jsonrpc"] = "2.0".into();
        format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())
    };
    let sandbox = Sandbox::new();
    sandbox.write("input", handshake.iter().chain(messages).map(frame).collect::<String>());
    let input = Stdio::from(std::fs::File::open(sandbox.path("input")).unwrap());
    Outcome::of(sandbox.command(&["lsp", "--stdio"]).stdin(input))
}

#[test]
fn the_server_outlives_bad_requests() {
    let outcome = session(&[
        json!({ "id": 1, "method": "textDocument/hover", "params": { "nonsense": 1 } }),
        json!({ "id": 2, "method": "no/such/method" }),
        json!({ "method": "textDocument/didOpen", "params": 3 }),
        json!({ "id": 3, "method": "shutdown" }),
        json!({ "method": "exit" }),
    ]);
    let replies = outcome.exits(0).stdout;
    assert!(replies.contains("-32602") && replies.contains("-32601"), "{replies}");
}

#[test]
fn the_server_ends_when_the_editor_leaves() {
    session(&[]).exits(1);
    session(&[json!({ "method": "exit" })]).exits(1);
}

#[test]
#[ignore = "needs pytest-lsp"]
fn a_real_client_gets_every_feature() {
    let mut pytest = Command::new("python3");
    pytest.args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]).env("MBHMPI", BINARY);
    Outcome::of(pytest.arg(in_repository("tests/workbench/clients/test_lsp.py"))).exits(0);
}

#[test]
#[ignore = "needs `npm install` in editors/vscode"]
fn the_textmate_grammar_highlights() {
    Outcome::of(Command::new("npm").arg("test").current_dir(in_repository("editors/vscode")))
        .exits(0);
}

#[test]
#[ignore = "needs Neovim 0.11"]
fn neovim_is_set_up() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mbr", "set s=fro.*\n");
    let inherited = std::env::var_os("PATH").unwrap();
    let folders = [Path::new(BINARY).parent().unwrap().to_owned()];
    let path = std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&inherited)));
    let mut neovim = Command::new("nvim");
    neovim.env("PATH", path.unwrap()).env("XDG_STATE_HOME", sandbox.path("state"));
    neovim.args(["--clean", "-l"]).arg(in_repository("tests/workbench/clients/neovim.lua"));
    neovim.arg(in_repository("editors/neovim")).arg(sandbox.path("a.mbr"));
    let seen = json!({
        "message": "unknown keyword `fro`\ndid you mean `for`?",
        "lines": ["set s = fro.*"],
        "highlight": "mbrKeyword",
    });
    assert_eq!(Outcome::of(&mut neovim).exits(0).json_lines(), [seen]);
}
