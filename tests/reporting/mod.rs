//! Reports and shell set-up.

mod browser;
mod default_pack;
mod formats;

use crate::sandbox::Sandbox;

/// Put into source code and titles, where it must stay text. tests/browser/browser.js has it too.
const MARKUP: &str = "</script><img src=x onerror=alert(1)>";

/// A finished run in `folder`. The mutant on line 2 is killed; those on lines 6 and 10 survive.
fn tested_shop(folder: &str) -> Sandbox {
    let shop = format!(
        "def total(a, b):\n    return a + b\n\n\n\
         def taxed(price):\n    return price + 1\n\n\n\
         def fits(size):\n    return len(\"😀 {MARKUP}\") >= size\n"
    );
    let rules = r#"
        operator any.minus { doc "Subtracts <b>instead</b>."  `$a + $b` => `$a - $b` }
        operator any.strict { weight 2  `$a >= $b` => `$a > $b` }
        rule all { match k: _  apply any.* at k }"#;
    let check = "import runpy\nassert runpy.run_path('shop & co.py')['total'](1, 2) == 3\n";
    let sandbox = Sandbox::new();
    for (name, text) in [("shop & co.py", &*shop), ("few.mbr", rules), ("tests/check.py", check)] {
        sandbox.write(format!("{folder}/{name}"), text);
    }
    let mut run = sandbox.command(&["run", "shop & co.py", "--rules", "few.mbr"]);
    run.args(["--test-command", "python3 tests/check.py"]).current_dir(sandbox.path(folder));
    crate::sandbox::Outcome::of(&mut run).exits(0);
    sandbox
}

#[test]
fn every_shell_gets_completions_for_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Sandbox::new().run(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("mine") && script.contains("api-url"), "{shell}");
    }
}
