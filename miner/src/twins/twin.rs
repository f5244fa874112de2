//! A finding, and what may be shown of it. Its fix comes from a history, so that is masked.

use std::sync::Arc;

use mbhmpi_python::{Source, Tree};
use mbhmpi_runtime::scan::{File, Finding};

use super::example::Example;
use crate::mask::{Strings, hidden_texts, masked_versions};

/// A place that still has a mistake.
pub struct Twin {
    /// The exact place and fix.
    pub finding: Finding,
    /// The fix in a masked copy of the file. Only its diff means anything.
    pub shown: Finding,
    /// Whether masking leaves the fix's replacement as it is.
    pub is_harmless: bool,
    /// Whether the work tree has each comment and literal of the replacement that masking hides.
    pub is_current: bool,
}

impl Twin {
    /// A finding of which all may be shown.
    pub fn exact(finding: Finding) -> Self {
        Self { shown: finding.clone(), finding, is_harmless: true, is_current: true }
    }

    /// `None` if the file cannot be masked.
    pub(super) fn of(finding: Finding, example: &Example) -> Option<Self> {
        if example.strings == Strings::Kept {
            return Some(Self::exact(finding));
        }
        let (File { name, source }, fix) = (&*finding.file, &finding.fix);
        let mut fixed = source.text().to_owned();
        fixed.replace_range(fix.range.clone(), &fix.replacement);
        let fixed = Tree::parse(&fixed).ok()?;
        let [old, new] = masked_versions([source.tree(), &fixed])?;

        let added = &hidden_texts(&fixed) - &hidden_texts(source.tree());
        let is_current = added.is_subset(&example.current_texts);
        let is_harmless = added.is_empty() && new.contains(&fix.replacement);

        let mut shown = finding.clone();
        (shown.fix.range, shown.fix.replacement) = (0..old.len(), new);
        let source = Source::decode_unchecked(old.into_bytes()).ok()?;
        shown.file = Arc::new(File { name: name.clone(), source });
        Some(Self { finding, shown, is_harmless, is_current })
    }
}
