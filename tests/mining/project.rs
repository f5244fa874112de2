//! A small git history, made up commit by commit.

use std::cell::Cell;
use std::path::PathBuf;
use std::process::Command;

use crate::sandbox::{Outcome, Sandbox};

/// A work tree at `shop` in a sandbox. Each commit is a day after the last, from 2 January 2024.
pub(super) struct Project {
    pub(super) sandbox: Sandbox,
    day: Cell<u64>,
}

/// A module in which each of `fixed` lookups has gained a default.
fn module(name: &str, fixed: u64) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let function = |n| {
        let default = if n < fixed { ", None" } else { "" };
        format!("def {name}_{n}(cart):\n    return cart.pop('{name} {n}'{default})\n")
    };
    (0..12).map(function).collect()
}

impl Project {
    pub(super) fn new() -> Self {
        Self::with(&[], &[])
    }

    /// The first commit holds cart.py, price.py, stock.py and `files`.
    pub(super) fn with(init_flags: &[&str], files: &[&str]) -> Self {
        let project = Self { sandbox: Sandbox::new(), day: Cell::new(0) };
        for file in ["cart.py", "price.py", "stock.py"].iter().chain(files) {
            project.sandbox.write(format!("shop/{file}"), module(file, 0));
        }
        project.git(&[&["init", "--initial-branch=main"], init_flags].concat());
        project.commit("Open the shop");
        project
    }

    pub(super) fn path(&self) -> PathBuf {
        self.sandbox.path("shop")
    }

    #[track_caller]
    pub(super) fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(self.path());
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Shop");
            git.env(format!("GIT_{role}_EMAIL"), "shop@example.test");
            git.env(format!("GIT_{role}_DATE"), self.now().strftime("%s +0000").to_string());
        }
        Outcome::of(&mut git).exits(0).stdout.trim().to_owned()
    }

    pub(super) fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(1_704_110_400 + 86_400 * self.day.get() as i64).unwrap()
    }

    /// Commits whatever changed, and returns the commit's id.
    pub(super) fn commit(&self, message: &str) -> String {
        self.day.set(self.day.get() + 1);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Repairs one more lookup in each file, and commits that.
    pub(super) fn change(&self, files: &[&str], message: &str) -> String {
        for file in files {
            let name = format!("shop/{file}");
            let fixed = self.sandbox.read(&name).matches("None").count() as u64;
            self.sandbox.write(name, module(file, fixed + 1));
        }
        self.commit(message)
    }

    /// Does `work` on a new branch that GitHub would call `refs/pull/N/head`, and returns to main.
    pub(super) fn branch(&self, number: u64, work: impl FnOnce()) -> String {
        self.git(&["checkout", "--detach"]);
        work();
        self.git(&["update-ref", &format!("refs/pull/{number}/head"), "HEAD"]);
        let head = self.git(&["rev-parse", "HEAD"]);
        self.git(&["checkout", "main"]);
        head
    }

    pub(super) fn merge(&self, number: u64, title: &str) -> String {
        self.git(&["merge", "--no-ff", "--no-commit", &format!("refs/pull/{number}/head")]);
        self.commit(&format!("Merge pull request #{number} from someone/patch\n\n{title}"))
    }

    pub(super) fn squash(&self, number: u64, message: &str) -> String {
        self.git(&["merge", "--squash", &format!("refs/pull/{number}/head")]);
        self.commit(message)
    }

    /// The file of an object that was never packed.
    pub(super) fn object_file(&self, name: &str) -> PathBuf {
        let id = self.git(&["rev-parse", name]);
        self.path().join(".git/objects").join(&id[..2]).join(&id[2..])
    }

    pub(super) fn scan(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.sandbox.command(&[&["scan"], arguments].concat()).current_dir(self.path()))
    }

    #[track_caller]
    pub(super) fn fixes(&self, arguments: &[&str]) -> Outcome {
        self.sandbox.run(&[&["fixes", "--json"], arguments].concat()).exits(0)
    }
}
