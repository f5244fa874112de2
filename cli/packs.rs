//! `--rules`: loading packs from rule text, bytecode or the standard library.

use std::path::{Path, PathBuf};

use mbhmpi_compiler::Document;
use mbhmpi_grammar::syntax::About;
use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::program::{MAX_PROGRAM_BYTES, Program};
use miette::{Result, miette};

use crate::files::{self, name_of};
use crate::output::inert;
use crate::workbench::diagnostics;

#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct Rules {
    /// A .mbr, a .mbc or std:NAME; may be repeated
    #[arg(long = "rules", value_name = "RULES")]
    pub(crate) packs: Vec<PathBuf>,
}

impl Rules {
    /// A matcher for the packs that were asked for, or else for `defaults`.
    pub(crate) fn matcher(&self, defaults: &[&str]) -> Result<Matcher> {
        let defaults = defaults.iter().map(Path::new).filter(|_| self.packs.is_empty());
        let packs = self.packs.iter().map(PathBuf::as_path).chain(defaults);
        Ok(Matcher::new(packs.map(load).collect::<Result<_>>()?))
    }
}

/// Loads a .mbc, or compiles a .mbr or `std:NAME`.
pub(crate) fn load(pack: &Path) -> Result<Program> {
    if pack.extension().is_some_and(|ending| ending == "mbc") || begins_as_bytecode(pack) {
        let bytes = files::read(pack, MAX_PROGRAM_BYTES)?;
        return Program::from_bytes(&bytes)
            .map_err(|error| miette!("{}", inert(&format!("{}: {error}", name_of(pack)))));
    }
    mbhmpi_compiler::compile_files(&[pack]).map_err(|errors| diagnostics::report(&errors))
}

/// What a pack's text says of itself. Bytecode does not keep that, and a pipe cannot be read again.
pub(crate) fn about(pack: &Path) -> Option<About> {
    let document = (pack.is_file() || !pack.exists()).then(|| Document::open(pack))?.ok()?;
    mbhmpi_grammar::parse(document.text()).about
}

/// `compile -o` takes any name. A pipe is left unread, as it could not be read again.
fn begins_as_bytecode(pack: &Path) -> bool {
    pack.is_file() && files::read(pack, 16).is_ok_and(|head| Program::is_compiled(&head))
}
