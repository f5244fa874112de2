//! The bytes of a .mbc: a magic number, the format's and the tree's versions, a CRC-32 of the
//! rest, and the [`Program`] in postcard's encoding. Numbers in the header are little-endian.

use mbhmpi_python::TREE_VERSION;
use serde::Deserialize;

use crate::program::{Program, old_formats};

const MAGIC: &[u8; 4] = b"\x7fMBC";
const FORMAT_VERSION: u16 = 3;

pub const MAX_PROGRAM_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("this is not a compiled pack; `mbhmpi compile` makes one from a .mbr")]
    NotAProgram,
    #[error("the pack is larger than the limit of {} MiB", MAX_PROGRAM_BYTES >> 20)]
    TooLarge,
    #[error(
        "a newer mbhmpi compiled this pack (format {format}, tree {tree}; this one reads format \
         {FORMAT_VERSION}, tree {TREE_VERSION}); upgrade mbhmpi, or compile the .mbr again with this one"
    )]
    Newer { format: u16, tree: u16 },
    #[error("the pack is damaged: {0}; compile its .mbr again")]
    Damaged(String),
}

impl Program {
    /// Whether `bytes` begin as a .mbc does.
    pub fn is_compiled(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body =
            postcard::to_stdvec(self).expect("a program holds nothing that postcard refuses");
        let checksum = crc32fast::hash(&body).to_le_bytes();
        let (format, tree) = (FORMAT_VERSION.to_le_bytes(), TREE_VERSION.to_le_bytes());
        [&MAGIC[..], &format, &tree, &checksum, &body].concat()
    }

    /// Reads and verifies a .mbc.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let damaged = |cause: &str| LoadError::Damaged(cause.into());
        let rest = bytes.strip_prefix(MAGIC).ok_or(LoadError::NotAProgram)?;
        let (&[f0, f1, t0, t1, checksum @ ..], body) =
            rest.split_first_chunk::<8>().ok_or_else(|| damaged("it ends inside its header"))?;
        let (format, tree) = (u16::from_le_bytes([f0, f1]), u16::from_le_bytes([t0, t1]));
        if format > FORMAT_VERSION || tree > TREE_VERSION {
            return Err(LoadError::Newer { format, tree });
        }
        if format == 0 || tree == 0 {
            return Err(damaged("its version is 0"));
        }
        if bytes.len() > MAX_PROGRAM_BYTES {
            return Err(LoadError::TooLarge);
        }
        if crc32fast::hash(body) != u32::from_le_bytes(checksum) {
            return Err(damaged("its checksum does not match, so it was cut short or changed"));
        }
        let program = match format {
            FORMAT_VERSION => decode::<Self>(body)?,
            _ => (decode::<old_formats::Program>(body)?.convert())
                .ok_or_else(|| damaged("a condition is unknown"))?,
        };
        program.verify().map(|()| program).map_err(LoadError::Damaged)
    }
}

fn decode<'b, T: Deserialize<'b>>(body: &'b [u8]) -> Result<T, LoadError> {
    match postcard::take_from_bytes(body) {
        Ok((value, [])) => Ok(value),
        Ok((_, rest)) => {
            Err(LoadError::Damaged(format!("it goes on for {} bytes after its end", rest.len())))
        }
        Err(error) => Err(LoadError::Damaged(format!("it cannot be decoded ({error})"))),
    }
}
