//! Confinement on macOS: a Seatbelt profile, applied by `sandbox-exec`.
//!
//! There is no broker, so the paths that the clean code writes are not learned.
#![cfg_attr(not(target_os = "macos"), allow(dead_code))]

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use super::policy::Policy;

const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// Of the rules that match, the last one holds.
const START: &str = r#"(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write-data (subpath "/dev"))
(allow file-write* (regex #"/__pycache__(/|$)"))
"#;
const INSTALLED_BYTECODE: &str =
    r#"(allow file-write* (regex #"/site-packages/(.*/)?__pycache__(/|$)"))"#;

pub(super) fn check() -> Result<(), String> {
    // This also fails inside another sandbox.
    match Command::new(PROGRAM).args(["-p", START, "/usr/bin/true"]).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) => Err(format!("{PROGRAM} does not start ({error})")),
    }
}

pub(super) fn command(program: &OsStr, policy: &Policy) -> Command {
    let allowed = policy.allowed().iter().map(|path| ("allow", path.as_path()));
    let protected = policy.protected().iter().map(|path| ("deny", path.as_path()));
    let mut command = Command::new(PROGRAM);
    command
        .args(arguments(allowed.chain(protected).chain([("allow", policy.area())])))
        .arg(program);
    command
}

pub(super) fn spawn(command: &mut Command, _: &Arc<Mutex<Policy>>) -> io::Result<Child> {
    command.spawn()
}

/// Each path is a parameter, so that no name can be taken for part of the profile.
fn arguments<'a>(rules: impl Iterator<Item = (&'a str, &'a Path)>) -> Vec<OsString> {
    let (mut profile, mut arguments) = (START.to_owned(), Vec::new());
    for (number, (action, path)) in rules.enumerate() {
        profile += &format!("({action} file-write* (subpath (param \"PATH{number}\")))\n");
        let mut parameter = OsString::from(format!("PATH{number}="));
        parameter.push(path);
        arguments.extend(["-D".into(), parameter]);
    }
    arguments.extend(["-p".into(), (profile + INSTALLED_BYTECODE).into(), "--".into()]);
    arguments
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_out_of_the_profile() {
        let path = std::path::Path::new("/a\")) (allow default");
        let arguments = super::arguments([("deny", path)].into_iter());
        assert_eq!(arguments[1], "PATH0=/a\")) (allow default");
        let profile = arguments[3].to_str().unwrap();
        assert!(profile.contains("(deny file-write* (subpath (param \"PATH0\")))"), "{profile}");
        assert!(!profile.contains("/a\""));
    }
}
