//! `compile`

use std::path::{Path, PathBuf};

use mbhmpi_runtime::program::Program;
use miette::Result;

use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, count, inert};
use crate::workbench::diagnostics;
use crate::{destination, packs};

#[derive(clap::Args)]
pub(crate) struct Compile {
    /// .mbr files or std:NAME; with --dump, a .mbc too
    #[arg(required = true, value_name = "RULES")]
    rules: Vec<PathBuf>,
    /// Write all of them to this one file [default: a .mbc beside each]
    #[arg(short, long, value_name = "OUT.mbc")]
    output: Option<PathBuf>,
    /// Print the disassembly; a file is then only written if -o names one
    #[arg(long)]
    dump: bool,
}

impl Compile {
    pub(crate) fn run(self) -> Result<Exit> {
        // Nothing is written until everything has compiled, and every destination is checked.
        let programs = match &self.output {
            Some(output) if self.rules.len() > 1 => {
                let program = mbhmpi_compiler::compile_files(&self.rules)
                    .map_err(|errors| diagnostics::report(&errors))?;
                vec![(program, output.clone())]
            }
            output => {
                let compile = |pack: &PathBuf| {
                    Ok((packs::load(pack)?, output.clone().unwrap_or_else(|| beside(pack))))
                };
                self.rules.iter().map(compile).collect::<Result<_>>()?
            }
        };
        let is_written = self.output.is_some() || !self.dump;
        for (_, path) in programs.iter().filter(|_| is_written) {
            destination::check(path, "a compiled pack", Program::is_compiled)?;
        }
        for (program, path) in &programs {
            if is_written {
                write(program, path)?;
            }
            if self.dump {
                output::data(inert(&program.to_string()).as_bytes())?;
            }
        }
        Ok(Exit::Done)
    }
}

fn write(program: &Program, path: &Path) -> Result<()> {
    output::write_file(path, program.to_bytes())?;
    let operators = count(program.pack.operators.len(), "operator");
    let rules = count(program.pack.rules.len(), "rule");
    output::note(format_args!("Compiled {operators} and {rules} to {}.", inert(&name_of(path))));
    Ok(())
}

fn beside(pack: &Path) -> PathBuf {
    pack.to_str()
        .and_then(|name| name.strip_prefix("std:"))
        .map_or(pack, Path::new)
        .with_extension("mbc")
}
