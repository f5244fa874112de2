//! The message loop.

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{
    CompletionOptions, OneOf, PublishDiagnosticsParams, ServerCapabilities, TextDocumentSyncKind,
    TextDocumentSyncOptions, Uri,
};
use serde_json::{from_value, json};

use crate::lsp::features;
use crate::lsp::workspace::Workspace;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ServerError {
    #[error("the editor broke the protocol: {0}")]
    Protocol(#[from] lsp_server::ProtocolError),
    #[error("the connection to the editor failed: {0}")]
    Io(#[from] std::io::Error),
}

/// Serves one editor on stdin and stdout. Returns whether it asked for a shutdown before it left.
pub(crate) fn serve() -> Result<bool, ServerError> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let info = json!({ "name": "mbhmpi", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": info }))?;
    let was_shut_down = Server { connection, workspace: Workspace::default() }.run()?;
    threads.join()?;
    Ok(was_shut_down)
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(lsp_types::SaveOptions::default().into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some([".", ":", "$"].map(String::from).into()),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

struct Server {
    connection: Connection,
    workspace: Workspace,
}

impl Server {
    fn run(mut self) -> Result<bool, ServerError> {
        let mut is_stale = false;
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => {
                    return Ok(true);
                }
                Message::Request(request) => self.send(self.answer(request)),
                Message::Notification(notice) if notice.method == notice::Exit::METHOD => break,
                // A notification has no reply in which to say that it was malformed.
                Message::Notification(notice) => is_stale |= self.take_in(notice).unwrap_or(false),
                Message::Response(_) => {}
            }
            // Keystrokes that came during one check are taken together.
            if self.connection.receiver.is_empty() && std::mem::take(&mut is_stale) {
                // Any open file may use the one that changed.
                self.workspace.files().for_each(|(uri, version)| self.publish(uri, Some(version)));
            }
        }
        Ok(false)
    }

    fn answer(&self, request: Request) -> Response {
        match request.method.as_str() {
            request::Completion::METHOD => {
                self.reply::<request::Completion>(request, features::completion)
            }
            request::HoverRequest::METHOD => {
                self.reply::<request::HoverRequest>(request, features::hover)
            }
            request::GotoDefinition::METHOD => {
                self.reply::<request::GotoDefinition>(request, features::definition)
            }
            request::DocumentSymbolRequest::METHOD => {
                self.reply::<request::DocumentSymbolRequest>(request, features::symbols)
            }
            request::Formatting::METHOD => {
                self.reply::<request::Formatting>(request, features::formatting)
            }
            method => {
                let message = format!("unknown method {method}");
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        }
    }

    fn reply<R: request::Request>(
        &self,
        request: Request,
        feature: fn(&Workspace, R::Params) -> R::Result,
    ) -> Response {
        match from_value(request.params) {
            Ok(parameters) => Response::new_ok(request.id, feature(&self.workspace, parameters)),
            Err(error) => {
                Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string())
            }
        }
    }

    /// Returns whether a file may have changed.
    fn take_in(
        &mut self,
        Notification { method, params }: Notification,
    ) -> serde_json::Result<bool> {
        match method.as_str() {
            notice::DidOpenTextDocument::METHOD => self.workspace.open(from_value(params)?),
            notice::DidChangeTextDocument::METHOD => self.workspace.change(from_value(params)?),
            notice::DidCloseTextDocument::METHOD => {
                let closed: lsp_types::DidCloseTextDocumentParams = from_value(params)?;
                self.workspace.close(&closed.text_document.uri);
                self.publish(&closed.text_document.uri, None);
            }
            notice::DidSaveTextDocument::METHOD | notice::DidChangeWatchedFiles::METHOD => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn publish(&self, uri: &Uri, version: Option<i32>) {
        let diagnostics = features::diagnostics(&self.workspace, uri).unwrap_or_default();
        let parameters = PublishDiagnosticsParams { uri: uri.clone(), diagnostics, version };
        self.send(Notification::new(notice::PublishDiagnostics::METHOD.to_owned(), parameters));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the next `recv` ends the loop.
        let _ = self.connection.sender.send(message.into());
    }
}
