//! A Python file as it was saved: its bytes, its text and its tree.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use crate::encoding::Encoding;
use crate::layout::{BOM, line_end, line_start, line_starts, position_in};
use crate::limits::MAX_SOURCE_BYTES;
use crate::{ModuleName, Position, SyntaxError, Tree, check};

/// A file that CPython would compile.
#[derive(Clone, Debug)]
pub struct Source {
    tree: Tree,
    encoding: Encoding,
    /// The file's bytes and where their lines start, unless they are the text itself.
    legacy: Option<(Vec<u8>, OnceLock<Vec<u32>>)>,
}

/// Why a file cannot be read as Python, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {message}", position.line, position.column)]
pub struct SourceError {
    pub message: String,
    pub position: Position,
    /// The line that holds the fault.
    pub line: String,
}

impl SourceError {
    pub fn new(error: SyntaxError, text: &str) -> Self {
        let offset = text.floor_char_boundary(error.offset);
        let line = text[line_start(text, offset)..line_end(text, offset)]
            .trim_start_matches(BOM)
            .to_owned();
        Self {
            message: error.message,
            position: position_in(text, &line_starts(text.as_bytes()), offset),
            line,
        }
    }
}

impl Source {
    /// Reads a file as CPython would: UTF-8, unless a coding line says otherwise.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, SourceError> {
        Self::decode_unchecked(bytes).and_then(|source| match check(&source.tree) {
            Ok(()) => Ok(source),
            Err(error) => Err(SourceError::new(error, source.text())),
        })
    }

    /// Like [`Source::decode`], but also takes code that parses and would not compile, such as a
    /// `return` outside a function.
    pub fn decode_unchecked(bytes: Vec<u8>) -> Result<Self, SourceError> {
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(SourceError::new(SyntaxError::too_large(), ""));
        }
        let encoding = Encoding::declared_by(&bytes)
            .map_err(|error| SourceError::new(error, &String::from_utf8_lossy(&bytes)))?;
        let text = encoding.decode(&bytes).map_err(|readable| {
            let message = format!("this byte is not {}; save the file as UTF-8", encoding.name());
            SourceError::new(SyntaxError::new(message, readable.len()), &readable)
        })?;
        let tree = Tree::parse(&text).map_err(|error| SourceError::new(error, &text))?;
        let legacy = (encoding != Encoding::Utf8).then(|| (bytes, OnceLock::new()));
        Ok(Self { tree, encoding, legacy })
    }

    /// The file that holds `text`, in the encoding that the text's own coding line names.
    pub fn from_text(text: String) -> Result<Self, SourceError> {
        let encoding = Encoding::declared_by(text.as_bytes())
            .map_err(|error| SourceError::new(error, &text))?;
        let Some(bytes) = encoding.encode(&text) else {
            let lacks =
                |&(_, c): &(usize, char)| encoding.encode(c.encode_utf8(&mut [0; 4])).is_none();
            let offset = text.char_indices().find(lacks).map_or(0, |(offset, _)| offset);
            return Err(SourceError::new(
                SyntaxError::new(format!("{} has no such character", encoding.name()), offset),
                &text,
            ));
        };
        Self::decode(bytes.into_owned())
    }

    /// Gives the file its place in a package, so that relative imports have full names.
    pub fn in_module(self, name: ModuleName) -> Self {
        Self { tree: self.tree.in_module(name), ..self }
    }

    /// Like [`Source::in_module`], for a file on disk. Its package is looked for only if needed.
    pub fn saved_at(mut self, path: &Path) -> Self {
        self.tree.path = Some(path.to_owned());
        self
    }

    /// Where the file is saved, if that was given.
    pub fn path(&self) -> Option<&Path> {
        self.tree.path.as_deref()
    }

    pub fn bytes(&self) -> &[u8] {
        self.legacy.as_ref().map_or(self.text().as_bytes(), |(bytes, _)| bytes)
    }

    /// The decoded file. A byte order mark stays, so that in UTF-8 its offsets are the file's.
    pub fn text(&self) -> &str {
        self.tree.text()
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// `text` in this file's encoding, if that has all of its characters.
    pub fn encode<'a>(&self, text: &'a str) -> Option<Cow<'a, [u8]>> {
        self.encoding.encode(text)
    }

    /// The offset into [`Source::bytes`] for an offset into [`Source::text`].
    pub fn byte_offset(&self, offset: usize) -> usize {
        let Some((bytes, byte_lines)) = &self.legacy else { return offset };
        let line = self.tree.position(offset).line - 1;
        let before = &self.text()[self.tree.line_starts()[line] as usize..offset];
        let width = self.encode(before).map_or(before.len(), |encoded| encoded.len());
        byte_lines.get_or_init(|| line_starts(bytes))[line] as usize + width
    }
}
