//! The encoding that a Python file declares (PEP 263).

use std::borrow::Cow;

use crate::SyntaxError;
use crate::layout::BOM;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    /// `encoding_rs` follows the web's standard, which reads Latin-1 as Windows-1252.
    Latin1,
    Other(&'static encoding_rs::Encoding),
}

impl Encoding {
    pub(crate) fn declared_by(bytes: &[u8]) -> Result<Self, SyntaxError> {
        let has_bom = bytes.starts_with(BOM.as_bytes());
        let Some((name, offset)) = coding_line(bytes) else { return Ok(Self::Utf8) };
        match Self::named(name) {
            Some(encoding) if encoding == Self::Utf8 || !has_bom => Ok(encoding),
            Some(_) => Err(SyntaxError::new(
                format!("the file has a UTF-8 byte order mark but declares `{name}`"),
                offset,
            )),
            None => Err(SyntaxError::new(
                format!("the encoding `{name}` is unknown or not supported"),
                offset,
            )),
        }
    }

    /// Looks up one of Python's names for an encoding.
    fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase().replace('_', "-");
        let is = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        if ["utf-8", "utf8", "utf", "u8", "ascii", "us-ascii"].into_iter().any(is)
            && !is("utf-16")
            && !is("utf-32")
            && !is("utf-7")
        {
            return Some(Self::Utf8);
        }
        if ["latin-1", "latin1", "l1", "iso-8859-1", "iso8859-1", "iso-latin-1"].into_iter().any(is)
            || name == "latin"
        {
            return Some(Self::Latin1);
        }
        let label = match name.as_str() {
            "cp874" => "windows-874",
            "cp932" | "shiftjis" => "shift_jis",
            "cp936" | "euc-cn" => "gbk",
            "cp949" | "euckr" => "euc-kr",
            "cp950" => "big5",
            "eucjp" | "ujis" => "euc-jp",
            "latin9" | "latin-9" => "iso-8859-15",
            "mac-roman" | "macroman" => "macintosh",
            "mac-cyrillic" | "maccyrillic" => "x-mac-cyrillic",
            other => other,
        };
        let spellings =
            [label.to_owned(), label.replace('-', ""), label.replace("iso8859", "iso-8859")];
        let found =
            spellings.iter().find_map(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
        found.filter(|encoding| encoding.is_ascii_compatible()).map(Self::Other)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Latin1 => "Latin-1",
            Self::Other(encoding) => encoding.name(),
        }
    }

    /// The text, or else the text up to the first byte that is wrong.
    pub(crate) fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, String> {
        let encoding = match self {
            Self::Latin1 => return Ok(encoding_rs::mem::decode_latin1(bytes)),
            Self::Utf8 => encoding_rs::UTF_8,
            Self::Other(encoding) => encoding,
        };
        match encoding.decode_without_bom_handling(bytes) {
            (text, false) => Ok(text),
            (text, true) => {
                Err(text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().to_owned())
            }
        }
    }

    /// `None` if the encoding lacks one of the characters.
    pub(crate) fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        match self {
            Self::Utf8 => Some(text.as_bytes().into()),
            Self::Latin1 => encoding_rs::mem::is_str_latin1(text)
                .then(|| encoding_rs::mem::encode_latin1_lossy(text)),
            Self::Other(encoding) => {
                let (bytes, _, is_lossy) = encoding.encode(text);
                (!is_lossy).then_some(bytes)
            }
        }
    }
}

/// The name in a coding comment on the first line, or on the second after a line with no code.
fn coding_line(bytes: &[u8]) -> Option<(&str, usize)> {
    let mut start = if bytes.starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
    for _ in 0..2 {
        let end =
            memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
        let line = &bytes[start..end];
        if line.trim_ascii_start().first().is_some_and(|&first| first != b'#') {
            return None;
        }
        for at in memchr::memmem::find_iter(line, "coding") {
            let [b':' | b'=', rest @ ..] = &line[at + "coding".len()..] else { continue };
            let rest = rest.trim_ascii_start();
            let length = rest
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
                .count();
            if length > 0 {
                return Some((str::from_utf8(&rest[..length]).ok()?, end - rest.len()));
            }
        }
        start = bytes.len().min(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 });
    }
    None
}
