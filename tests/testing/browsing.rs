//! `browse`, in a real terminal: tmux, with a server of the test's own.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;

use super::{project, python, results, run};
use crate::sandbox::{Outcome, Sandbox};

struct Terminal<'s>(&'s Sandbox);

impl<'s> Terminal<'s> {
    /// Starts `browse` in 80 by 24. After it, a shell shows the exit code and reads a line.
    fn browse(sandbox: &'s Sandbox) -> Self {
        let script = r#""$0" browse --rules few.mbr; echo "exit $?"; read -r line; echo "read $line"; read -r line"#;
        let terminal = Self(sandbox);
        let mut tmux = terminal.tmux(&["new-session", "-d", "-x", "80", "-y", "24"]);
        tmux.args(["sh", "-c", script, env!("CARGO_BIN_EXE_mbhmpi")]);
        Outcome::of(tmux.envs(python::variables()).env("VISUAL", sandbox.path("bin/vim"))).exits(0);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path(".tmux")).args(arguments);
        tmux.current_dir(self.0.path(""));
        tmux
    }

    fn press(&self, keys: &[&str]) -> &Self {
        Outcome::of(self.tmux(&["send-keys"]).args(keys)).exits(0);
        self
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        let screen = || Outcome::of(&mut self.tmux(&["capture-pane", "-p"])).exits(0).stdout;
        for _ in 0..1200 {
            if screen().contains(text) {
                return self;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("no {text:?} on the screen:\n{}", screen());
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        _ = self.tmux(&["kill-server"]).output();
    }
}

/// Two gaps: two mutants in `fee`, and then one in `Invoice`. The editor notes its arguments.
fn invoices() -> Sandbox {
    let sandbox = project(
        "
--- app.py
def fee(count):
    return 200 < count < 300  # \x1b[2J
class Invoice:
    def __init__(self, net):
        self.net = net
        self.tax = net + 400
--- test_app.py
from app import Invoice, fee


def test_fee():
    assert fee(250)


def test_invoice():
    invoice = Invoice(1)
    assert invoice.net == 1
--- bin/vim
#!/bin/sh
echo \"$@\" >> edited.txt",
    );
    std::fs::set_permissions(sandbox.path("bin/vim"), PermissionsExt::from_mode(0o755)).unwrap();
    run(&sandbox, &[]).exits(0);
    sandbox
}

#[test]
fn browsing_needs_a_terminal() {
    Sandbox::new().run(&["browse"]).exits(2).says("needs a terminal");
}

#[test]
#[ignore = "needs tmux"]
fn gaps_are_stepped_through_and_accepted_and_the_terminal_is_given_back() {
    let sandbox = invoices();
    let terminal = Terminal::browse(&sandbox);
    terminal
        .shows("Gap 1 of 2")
        .shows("Mutant 1 of 2")
        .shows(r"return 201 < count < 300  # \u{1b}[2J");
    terminal.press(&["Right"]).shows("return 200 < count < 301");
    terminal.press(&["Down"]).shows("net + 401").press(&["e"]).shows("Press r to test");
    terminal
        .press(&["t", "a"])
        .shows("Why accept 1 mutant?")
        .press(&["never", "Escape"])
        .shows("q quit");
    assert_eq!(sandbox.read("edited.txt"), "+6 ./app.py\n+8 ./test_app.py\n");

    terminal.press(&["Up", "A"]).shows("Why accept 2 mutants?");
    terminal
        .press(&["Enter", "a quaint rangé", "BSpace", "e", "Enter"])
        .shows("Accepted 2 mutants.");
    let reasons: Vec<_> =
        results(&sandbox).iter().map(|mutant| mutant["accepted"] == "a quaint range").collect();
    assert_eq!(reasons, [true, true, false]);

    for (size, text) in [(["9", "3"], "\n"), (["100", "40"], "net + 401")] {
        Outcome::of(&mut terminal.tmux(&["resize-window", "-x", size[0], "-y", size[1]])).exits(0);
        terminal.press(&["NPage"]).shows(text);
    }
    terminal
        .press(&["q"])
        .shows("1 gap left.\nexit 0")
        .press(&["echoed", "Enter"])
        .shows("echoed\nread echoed");
}

#[test]
#[ignore = "needs tmux"]
fn a_suggested_test_is_taken_and_closes_its_gap() {
    let sandbox = invoices();
    let terminal = Terminal::browse(&sandbox);
    terminal.shows("Gap 1 of 2").press(&["End", "w"]).shows("has no suggested test");
    terminal.press(&["r"]).shows("The tests now catch 0 of 1 mutant.");
    terminal
        .press(&["s"])
        .shows("A test was found for 1 of 1")
        .press(&["NPage"])
        .shows("invoice.tax == 401");
    terminal.press(&["w"]).shows("Added test_app.py::");
    terminal.press(&["r"]).shows("The tests now catch 1 of 1 mutant.").shows("Gap 1 of 1");

    sandbox.write("test_broken.py", "def test_it():\n    assert False\n");
    terminal
        .press(&["r"])
        .shows("Press Enter to go back.")
        .press(&["Enter"])
        .shows("`mbhmpi run` failed.");
}
