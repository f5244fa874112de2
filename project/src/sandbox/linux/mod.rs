//! Confinement on Linux.
//!
//! Landlock is the wall: it lets a command write only the sandbox's area, devices and the paths that
//! the user has listed. It cannot do more, since its rules are fixed at the start, and a right on a
//! directory holds for all below it, be that the project. So a seccomp filter tells the `broker` of
//! each write, and that makes the further ones which the policy allows. Without a broker, the wall
//! still stands.

mod broker;
mod calls;
mod landlock;
mod paths;
mod seccomp;

use std::ffi::OsStr;
use std::io;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

pub(super) use self::landlock::check;
use super::policy::Policy;

pub(super) fn command(program: &OsStr, _: &Policy) -> Command {
    Command::new(program)
}

/// Both confinements hold for the thread that asks for them and for what it starts, so a thread of
/// its own starts the command.
pub(super) fn spawn(command: &mut Command, policy: &Arc<Mutex<Policy>>) -> io::Result<Child> {
    let lock = || policy.lock().expect("no holder of the policy panics");
    let ruleset = landlock::ruleset(&lock()).map_err(io::Error::other)?;
    let (sender, listeners) = mpsc::channel();
    let shared = Arc::clone(policy);
    thread::spawn(move || listeners.iter().for_each(|listener| broker::serve(listener, &shared)));
    let confine_and_spawn = move || {
        let moves_files = landlock::enforce(ruleset)?;
        if let Ok(listener) = seccomp::listen(&calls::watched()) {
            lock().copy.watch();
            sender.send(broker::Client { listener, moves_files }).map_err(io::Error::other)?;
        }
        command.spawn()
    };
    thread::scope(|scope| scope.spawn(confine_and_spawn).join().expect("spawning does not panic"))
}

/// Starts a command as on a system that allows no broker.
#[cfg(test)]
pub(super) fn spawn_without_broker(command: &mut Command, policy: &Policy) -> io::Result<Child> {
    let ruleset = landlock::ruleset(policy).map_err(io::Error::other)?;
    let confine_and_spawn = || landlock::enforce(ruleset).and_then(|_| command.spawn());
    thread::scope(|scope| scope.spawn(confine_and_spawn).join().expect("spawning does not panic"))
}
