//! The whole way from text to a program.

use std::path::Path;

use mbhmpi_runtime::program::{Pack, Program};

use crate::{Analysis, Document, Errors, emit};

/// Compiles `text` as if it were the file `path`, which errors name and `use` starts from.
pub fn compile(path: impl AsRef<Path>, text: &str) -> Result<Program, Errors> {
    Analysis::of(Document::new(path.as_ref(), text)).into_pack().map(emit)
}

/// Compiles .mbr files, or `std:NAME`, into one program. Each has its own names.
pub fn compile_files(sources: &[impl AsRef<Path>]) -> Result<Program, Errors> {
    let (mut whole, mut errors) = (Pack::default(), Vec::new());
    for source in sources {
        match Document::open(source.as_ref())
            .and_then(|document| Analysis::of(document).into_pack())
        {
            Ok(pack) => append(&mut whole, pack),
            Err(Errors(found)) => errors.extend(found),
        }
    }
    if errors.is_empty() { Ok(emit(whole)) } else { Err(Errors(errors)) }
}

fn append(whole: &mut Pack, mut pack: Pack) {
    let applications = pack.rules.iter_mut().flat_map(|rule| &mut rule.applications);
    for operator in applications.flat_map(|application| &mut application.operators) {
        *operator += whole.operators.len() as u32;
    }
    // The limits of two files are counted apart.
    let rewrites = whole.operators.iter().flat_map(|operator| &operator.rewrites);
    let groups = rewrites
        .filter_map(|rewrite| rewrite.limit)
        .map(|limit| limit.group + 1)
        .max()
        .unwrap_or(0);
    for rewrite in pack.operators.iter_mut().flat_map(|operator| &mut operator.rewrites) {
        rewrite.limit.iter_mut().for_each(|limit| limit.group += groups);
    }
    whole.operators.append(&mut pack.operators);
    whole.rules.append(&mut pack.rules);
}
