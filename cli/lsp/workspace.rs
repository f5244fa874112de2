//! The files that the editor has open, and the addresses of those that it has not.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::{DidChangeTextDocumentParams, DidOpenTextDocumentParams, Uri};
use mbhmpi_compiler::{Analysis, Document, Location};
use tempfile::TempDir;
use url::Url;

use crate::lsp::convert;

struct OpenFile {
    uri: Uri,
    version: i32,
    document: Arc<Document>,
}

#[derive(Default)]
pub(crate) struct Workspace {
    files: BTreeMap<String, OpenFile>,
    /// Copies of the standard packs, since an editor can only go to a file.
    standard_packs: OnceCell<Option<TempDir>>,
}

impl Workspace {
    pub(crate) fn open(
        &mut self,
        DidOpenTextDocumentParams { text_document }: DidOpenTextDocumentParams,
    ) {
        let (uri, version) = (text_document.uri, text_document.version);
        let path = Url::parse(uri.as_str()).ok().and_then(|url| url.to_file_path().ok());
        let document =
            Document::new(path.unwrap_or_else(|| uri.as_str().into()), text_document.text);
        self.files.insert(uri.to_string(), OpenFile { uri, version, document });
    }

    pub(crate) fn change(&mut self, changes: DidChangeTextDocumentParams) {
        let Some(file) = self.files.get_mut(changes.text_document.uri.as_str()) else { return };
        file.version = changes.text_document.version;
        for change in changes.content_changes {
            let mut text = file.document.text().to_owned();
            let replaced = change.range.map(|range| convert::span(&file.document, range));
            text.replace_range(replaced.unwrap_or(0..text.len()), &change.text);
            file.document = Document::new(file.document.path(), text);
        }
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        self.files.remove(uri.as_str());
    }

    /// Each open file, with its version.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Uri, i32)> {
        self.files.values().map(|file| (&file.uri, file.version))
    }

    pub(crate) fn document(&self, uri: &Uri) -> Option<&Arc<Document>> {
        self.files.get(uri.as_str()).map(|file| &file.document)
    }

    pub(crate) fn analyse(&self, uri: &Uri) -> Option<Analysis> {
        let unsaved: Vec<_> = self.files.values().map(|file| file.document.clone()).collect();
        Some(Analysis::with_unsaved(self.document(uri)?.clone(), &unsaved))
    }

    pub(crate) fn locate(&self, location: &Location) -> Option<lsp_types::Location> {
        let Location { document, span } = location;
        let uri = match self.files.values().find(|file| Arc::ptr_eq(&file.document, document)) {
            Some(file) => file.uri.clone(),
            None => Url::from_file_path(self.on_disk(document)?).ok()?.as_str().parse().ok()?,
        };
        Some(lsp_types::Location { uri, range: convert::range(document, span) })
    }

    fn on_disk(&self, document: &Document) -> Option<PathBuf> {
        let Some(name) = document.standard_name() else {
            return document.path().canonicalize().ok();
        };
        let folder = self.standard_packs.get_or_init(|| TempDir::with_prefix("mbhmpi-std-").ok());
        let path = folder.as_ref()?.path().join(format!("{name}.mbr"));
        if !path.exists() {
            std::fs::write(&path, document.text()).ok()?;
        }
        Some(path)
    }
}
