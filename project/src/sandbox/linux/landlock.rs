//! The Landlock ruleset: writes only where the policy always allows them, and signals only within.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, LandlockStatus, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use crate::sandbox::policy::{Policy, is_character_device};

/// The last version to add a right that changes files. Reading, `ioctl` and the network stay free.
const WRITES: ABI = ABI::V3;

pub(in crate::sandbox) fn check() -> Result<(), String> {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = strict.handle_access(AccessFs::from_write(ABI::V1)).and_then(Ruleset::create);
    ruleset.map(drop).map_err(|_| "Landlock, of Linux 5.13 and later, is not available".to_owned())
}

pub(super) fn ruleset(policy: &Policy) -> Result<RulesetCreated, RulesetError> {
    let all = AccessFs::from_write(WRITES);
    // The broker takes care of an allowed directory that holds the project.
    let is_grantable = |path: &&Path| !policy.is_protected(path);
    let allowed = policy.allowed().iter().map(PathBuf::as_path).filter(is_grantable);
    let entries = fs::read_dir("/dev").into_iter().flatten().flatten();
    let devices = entries.filter_map(|entry| {
        let holds_devices = entry.file_type().is_ok_and(|kind| kind.is_dir());
        let path = entry.path();
        (is_character_device(&path) || holds_devices && !policy.is_protected(&path)).then_some(path)
    });
    let opened_only = devices.chain(["/proc".into()]);
    Ruleset::default()
        .handle_access(all)?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(allowed.chain([policy.area()]), all))?
        .add_rules(path_beneath_rules(opened_only, AccessFs::WriteFile | AccessFs::Truncate))
}

/// Confines this thread. Gives whether it can still move a file to another directory, which the
/// first version of Landlock never allows.
pub(super) fn enforce(ruleset: RulesetCreated) -> io::Result<bool> {
    let status = ruleset.restrict_self().map_err(io::Error::other)?;
    match status.landlock {
        LandlockStatus::Available { effective_abi, .. }
            if status.ruleset != RulesetStatus::NotEnforced =>
        {
            Ok(effective_abi >= ABI::V2)
        }
        _ => Err(io::Error::other("Landlock did not confine the command")),
    }
}
