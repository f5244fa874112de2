//! The cap on the memory of each test process, which keeps a mutant from filling the machine.
//!
//! Unless the user has set one, the clean tests first run without it, since they may need any amount.

use crate::Settings;
use crate::settings::LEAST_MEMORY_CAP_MIB;

/// Probes, forks and the order of tests all change what a run needs.
const HEADROOM: u64 = 2;

pub(super) struct Memory {
    setting: Option<u64>,
    clean_peak: u64,
    cap: Option<u64>,
}

impl Memory {
    pub(super) fn new(settings: &Settings) -> Self {
        Self { setting: settings.memory_limit_mib.map(in_bytes), clean_peak: 0, cap: None }
    }

    pub(super) fn clean_peak(&self) -> u64 {
        self.clean_peak
    }

    pub(super) fn note_clean(&mut self, peak: u64) {
        self.clean_peak = self.clean_peak.max(peak);
    }

    /// A plain run's peak is that of all runs so far, so it counts only before the first mutant.
    pub(super) fn note_plain_run(&mut self, peak: u64) {
        if self.cap.is_none() {
            self.note_clean(peak);
        }
    }

    /// The cap to set before a run, if another is due. After the first mutant, clean runs have it
    /// too, as they are the mutants' controls.
    pub(super) fn new_cap(&mut self, has_mutant: bool) -> Option<u64> {
        let fitted = (has_mutant || self.cap.is_some())
            .then(|| in_bytes(LEAST_MEMORY_CAP_MIB).max(HEADROOM * self.clean_peak));
        let due = self.setting.or(fitted);
        due.filter(|_| std::mem::replace(&mut self.cap, due) != due)
    }
}

fn in_bytes(mebibytes: u32) -> u64 {
    u64::from(mebibytes) << 20
}
