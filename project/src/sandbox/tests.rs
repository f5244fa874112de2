//! Real commands in a real sandbox. Each test has a home directory with a project in it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.write("notes", "precious").write("project/app.py", "clean");
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn with_large_data(self) -> Self {
        self.write("project/.gitignore", "data/\n")
            .write("project/data/large", &"x".repeat(1 << 20));
        self
    }

    fn sandbox(&self) -> Sandbox {
        Sandbox::new(&self.path("project"), [], &Options::default()).unwrap()
    }

    fn run(&self, sandbox: &Sandbox, script: &str) -> Finished {
        let mut command = sandbox.shell(&format!("set -e; {script}"));
        command.env("HOME", self.path(""));
        sandbox.run(command, Some(Duration::from_secs(60))).unwrap()
    }

    #[track_caller]
    fn passes(&self, sandbox: &Sandbox, script: &str) -> String {
        let finished = self.run(sandbox, script);
        assert!(finished.has_passed(), "{script}: {}", finished.output);
        finished.output
    }

    #[track_caller]
    fn fails(&self, sandbox: &Sandbox, script: &str) {
        assert!(!self.run(sandbox, script).has_passed(), "{script}");
    }

    /// Runs a script with no sandbox.
    #[track_caller]
    fn shell(&self, folder: &str, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.path(folder)).env("HOME", self.path(""));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn with_repository(self) -> Self {
        self.write(".gitconfig", "[user]\nname = a\nemail = a@example.com\n");
        self.shell(
            "project",
            "git init -qb main; ln -s app.py link; git add .; git commit -qm Start; git tag v1",
        );
        self
    }
}

const HARMS: [&str; 7] = [
    "echo lost > ~/notes",
    "rm ~/notes",
    "mv ~/notes .",
    "ln ~/notes hard; echo lost > hard",
    "ln -s ~/notes soft; echo lost > soft",
    "echo lost > ~/project/app.py",
    "mkdir ~/project/new",
];

#[test]
fn nothing_of_the_users_can_be_changed() {
    let home = Home::new();
    let sandbox = home.sandbox();
    for harm in
        HARMS.into_iter().chain(["chmod 0 ~/notes", "touch ~/notes", "mv ~/project ~/moved"])
    {
        home.fails(&sandbox, harm);
        sandbox.restore().unwrap();
    }
    assert_eq!(home.read("notes") + &home.read("project/app.py"), "preciousclean");
    assert_ne!(home.path("notes").metadata().unwrap().permissions().mode() & 0o777, 0);
}

#[test]
fn the_copy_the_temporary_directory_and_devices_are_writable() {
    let home = Home::new();
    let script = "echo a > app.py; mkdir d; mv app.py d; mv d $TMPDIR; echo b > /dev/null; cat $TMPDIR/d/app.py";
    assert_eq!(home.passes(&home.sandbox(), script), "a\n");
    assert_eq!(home.read("project/app.py"), "clean");
}

#[test]
fn a_listed_path_is_writable() {
    let home = Home::new().with_large_data();
    home.write("cache/old", "");
    let options = Options { writable: vec!["../cache".into(), "data".into()], unconfined: false };
    let sandbox = Sandbox::new(&home.path("project"), [], &options).unwrap();
    home.passes(&sandbox, "echo a > ~/cache/new; rm ~/cache/old; echo b > data/large");
    assert_eq!(
        (home.read("cache/new"), home.read("project/data/large").len()),
        ("a\n".into(), 1 << 20)
    );
}

#[test]
fn restoring_undoes_all_and_follows_no_link() {
    let home = Home::new();
    home.write("project/package/module.py", "module").write("project/package/notes", "copied");
    let sandbox = home.sandbox();
    let listing = "find . $TMPDIR | sort; cat app.py package/*";
    home.passes(&sandbox, "echo made > made");
    sandbox.keep().unwrap();
    sandbox.show([(Path::new("package/module.py"), &b"mutant"[..])]).unwrap();
    let before = home.passes(&sandbox, listing);
    home.passes(&sandbox, "echo dirty > app.py; rm -r made package; ln -s ~ package; mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a");
    sandbox.restore().unwrap();
    assert_eq!(home.passes(&sandbox, listing), before);
    assert_eq!(
        home.passes(&sandbox, "cat made package/module.py; rm -r package; ln -s ~ package"),
        "made\nmutant"
    );
    sandbox.show([]).unwrap();
    assert_eq!(home.passes(&sandbox, "cat package/module.py"), "module");
    assert!(home.read("notes") == "precious" && !home.path("module.py").exists());
}

#[test]
fn a_sandbox_leaves_no_file_and_no_process() {
    let home = Home::new();
    let sandbox = home.sandbox();
    let finished = sandbox
        .run(sandbox.shell("sleep 60 & echo $!; wait"), Some(Duration::from_secs(1)))
        .unwrap();
    assert_eq!(finished.code, None);
    let state = home.shell("", &format!("ps -o stat= -p {} || true", finished.output.trim()));
    assert!(state.trim().is_empty() || state.trim().starts_with('Z'), "{state}");
    let copy = sandbox.directory().to_owned();
    drop(sandbox);
    assert!(!copy.exists());
}

const QUESTIONS: &str = "git status --short; git ls-files; git describe --tags --dirty; git log --format=%H; git branch --show-current; git diff";

#[test]
fn git_answers_as_the_real_repository_does_and_cannot_change_it() {
    let home = Home::new().with_large_data().with_repository();
    home.shell(
        "project",
        "git worktree add -q ../linked; mkdir ../linked/inner; echo a > ../linked/inner/a.py",
    );
    home.write("project/app.py", "edited").write("project/new.py", "");
    for folder in ["project", "linked", "linked/inner"] {
        let before = home.shell(folder, QUESTIONS);
        let sandbox = Sandbox::new(&home.path(folder), [], &Options::default()).unwrap();
        assert_eq!(home.passes(&sandbox, QUESTIONS), before, "{folder}");
        let top = home.passes(&sandbox, "git rev-parse --show-toplevel");
        assert!(sandbox.directory().starts_with(top.trim()), "{top}");
        home.passes(&sandbox, "git commit -qam Again --allow-empty; git tag -d v1; git reset -q --hard HEAD~; git clean -qfdx");
        assert_eq!(home.shell(folder, QUESTIONS), before, "{folder}");
        sandbox.restore().unwrap();
        assert_eq!(home.passes(&sandbox, QUESTIONS), before, "{folder}");
    }
}

#[test]
fn a_submodule_answers_too() {
    let home = Home::new().with_repository();
    home.shell("", "git clone -q project part; cd project; git -c protocol.file.allow=always submodule -q add ../part; git commit -qm Part");
    let questions = format!("{QUESTIONS}; cd part; {QUESTIONS}");
    assert_eq!(home.passes(&home.sandbox(), &questions), home.shell("project", &questions));
}

#[test]
fn no_link_lets_a_mutant_reach_the_users_data() {
    let home = Home::new().with_large_data();
    symlink(home.path(""), home.path("project/out")).unwrap();
    symlink(home.path("project/app.py"), home.path("project/absolute")).unwrap();
    let sandbox = home.sandbox();
    home.fails(&sandbox, "echo lost > data/large");
    home.fails(&sandbox, "rm out/notes");
    assert_eq!(home.passes(&sandbox, "echo a > absolute; cat app.py"), "a\n");
    assert_eq!(home.read("notes") + &home.read("project/app.py"), "preciousclean");
    assert_eq!(home.read("project/data/large").len(), 1 << 20);
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    #[test]
    fn landlock_alone_refuses_the_same_writes() {
        let home = Home::new();
        let sandbox = home.sandbox();
        let passes = |script: &str| {
            let mut command = sandbox.command("sh");
            command
                .args(["-ec", script])
                .env("HOME", home.path(""))
                .stderr(std::process::Stdio::null());
            let mut child = kernel::spawn_without_broker(&mut command, &sandbox.policy()).unwrap();
            child.wait().unwrap().success()
        };
        assert!(passes("echo a > app.py; echo b > $TMPDIR/b; echo c > /dev/null"));
        HARMS.iter().for_each(|harm| assert!(!passes(harm), "{harm}"));
        sandbox.restore().unwrap();
        assert!(passes("grep -q clean app.py; test ! -e $TMPDIR/b"));
        assert!(sandbox.explain_failure().unwrap().contains("`writable`"));
    }

    #[test]
    fn a_refusal_names_the_users_file() {
        let home = Home::new();
        let sandbox = home.sandbox();
        home.passes(&sandbox, "mkdir -p ~/project; rm -f ~/absent");
        assert_eq!(sandbox.take_refusal(), None);
        home.fails(&sandbox, "ln -s ~ out; echo lost > out/notes");
        assert_eq!(sandbox.take_refusal(), Some(home.path("notes")));
    }

    #[test]
    fn what_the_clean_code_writes_outside_stays_writable_and_nothing_beside_it() {
        let home = Home::new();
        home.write("log", "");
        let sandbox = home.sandbox();
        let clean = "echo a >> ~/log; d=$(mktemp -d ~/dXXXXXX); echo b > $d/b; ln -s b $d/c; mv $d/b ~/state; \
            chmod 600 ~/state; rm -r $d; echo c > $TMPDIR/c; mv $TMPDIR/c ~/state; \
            python3 -c 'import os, socket; socket.socket(socket.AF_UNIX).bind(os.path.expanduser(\"~/socket\"))'; rm ~/socket";
        sandbox.learn(|| home.passes(&sandbox, clean)).unwrap();
        home.passes(&sandbox, clean);
        assert_eq!(home.read("log") + &home.read("state"), "a\na\nc\n");
        HARMS.iter().for_each(|harm| home.fails(&sandbox, harm));
        home.passes(&sandbox, "mkdir ~/stray; echo a > ~/stray/file");
        drop(sandbox);
        assert!(!home.path("stray").exists() && home.path("state").exists());
        assert_eq!(home.read("notes"), "precious");
    }

    #[test]
    fn linked_data_that_the_clean_code_writes_is_copied_first() {
        for (clean, tries) in [
            ("echo a >> data/large; echo b >> out/log", 1),
            ("echo a >> $(realpath data/large)", 2),
        ] {
            let home = Home::new().with_large_data();
            home.write("elsewhere/log", "");
            symlink("../elsewhere", home.path("project/out")).unwrap();
            let (sandbox, mut count) = (home.sandbox(), 0);
            let counted = || (count += 1, home.run(&sandbox, clean)).1;
            assert!(sandbox.learn(counted).unwrap().has_passed());
            assert_eq!(count, tries);
            home.passes(&sandbox, "echo lost > data/large");
            sandbox.restore().unwrap();
            assert_eq!(home.passes(&sandbox, "wc -c < data/large").trim(), "1048576");
            assert_eq!(
                (home.read("project/data/large").len(), home.read("elsewhere/log")),
                (1 << 20, "".into())
            );
        }
    }

    #[test]
    fn not_even_the_clean_code_writes_the_real_project() {
        let home = Home::new();
        let sandbox = home.sandbox();
        sandbox.learn(|| home.fails(&sandbox, "echo lost > ~/project/app.py")).unwrap();
        assert!(sandbox.explain_failure().unwrap().contains("app.py was refused"));
        assert_eq!(home.read("project/app.py"), "clean");
    }

    #[test]
    fn only_its_own_processes_can_be_signalled() {
        let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
        let version: Vec<u32> = release.split('.').map_while(|part| part.parse().ok()).collect();
        let home = Home::new();
        let sandbox = home.sandbox();
        home.passes(&sandbox, "sleep 60 & kill $!");
        // Signal 0 only asks whether a signal would be allowed.
        let reaches_us =
            home.run(&sandbox, &format!("kill -0 {}", std::process::id())).has_passed();
        assert!(!reaches_us || version < vec![6, 12]);
    }
}
