//! Which files are read, and files as people save them.

use super::{LOOP, mutants_of, project};
use crate::sandbox::{Outcome, Sandbox};

const BROKEN: &str = "x = 1\nprint(x\ny = 2\n";

fn files_with_mutants(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let file = |mutant: &serde_json::Value| mutant["file"].as_str().unwrap().to_owned();
    mutants_of(sandbox, path).iter().map(file).collect()
}

#[test]
fn a_directory_is_searched_without_what_is_ignored_or_installed() {
    let sandbox = project();
    for name in ["src/b.py", "build/c.py", "env/lib/d.py", ".tox/e.py", "notes.txt"] {
        sandbox.write(name, LOOP);
    }
    sandbox.write(".gitignore", "build/\n").write("env/pyvenv.cfg", "");
    assert_eq!(files_with_mutants(&sandbox, "."), ["a.py", "src/b.py"]);
    assert_eq!(files_with_mutants(&sandbox, "build/c.py"), ["build/c.py"]);
}

#[test]
fn a_directory_gives_the_product_and_says_what_is_left_out() {
    let sandbox = project();
    for name in ["tests/test_a.py", "tests/helper.py", "docs/conf.py", "a_pb2.py"] {
        sandbox.write(name, LOOP);
    }
    let line =
        "Left out: docs and examples (docs/conf.py), generated (a_pb2.py), tests (tests/).\n";
    let rules = "--rules=r.mbr";
    for (command, flag) in [("mutants", rules), ("scan", "--pattern=absent()"), ("hotspots", rules)]
    {
        let outcome = sandbox.run(&[command, ".", flag]).exits(0).says(line);
        assert!(!outcome.stdout.contains("a_pb2"), "{command}");
    }
    assert_eq!(files_with_mutants(&sandbox, "tests"), ["tests/helper.py", "tests/test_a.py"]);
    sandbox.run(&["mutants", ".", "--rules", "r.mbr", "--all-files"]).says("5 mutants in 5 files");
    let listed = sandbox.run(&["mutants", ".", "--files", "--json"]).exits(0).json_lines();
    assert_eq!(listed[0], serde_json::json!({ "file": "a.py", "left_out": null }));
    assert_eq!(listed[1], serde_json::json!({ "file": "a_pb2.py", "left_out": "generated" }));
    sandbox.write("pyproject.toml", "[tool.mbhmpi]\npaths = ['docs']\n");
    assert_eq!(files_with_mutants(&sandbox, "."), ["docs/conf.py"]);
}

#[test]
fn a_directory_in_no_project_counts_whole() {
    let library = Sandbox::new();
    library.write("python/test/test_a.py", LOOP).write("python/a.py", LOOP);
    library.write(".gitignore", "python/\n");
    Outcome::of(std::process::Command::new("git").arg("init").arg(library.path(""))).exits(0);
    assert_eq!(mutants_of(&project(), library.path("python").to_str().unwrap()).len(), 2);
}

#[cfg(unix)]
#[test]
fn an_id_does_not_depend_on_how_the_path_was_typed() {
    let sandbox = project();
    sandbox
        .write("shop/pyproject.toml", "")
        .write("shop/src/a.py", LOOP)
        .write("other/setup.cfg", "");
    std::os::unix::fs::symlink(sandbox.path("shop/src"), sandbox.path("other/link")).unwrap();
    let (rules, absolute) = (sandbox.path("r.mbr"), sandbox.path("shop/src/a.py"));
    for (folder, path) in [
        ("shop", "src/a.py"),
        ("shop", "./src/../src/a.py"),
        ("shop", absolute.to_str().unwrap()),
        ("shop", "."),
        ("shop/src", "a.py"),
        ("shop/src", ".."),
        ("other", "../shop/src/a.py"),
        ("other", "link/a.py"),
        ("other", "link"),
        ("", "shop"),
    ] {
        let mut command = sandbox.command(&["mutants", path, "--json", "--rules"]);
        let listed =
            Outcome::of(command.arg(&rules).current_dir(sandbox.path(folder))).json_lines();
        // The releases give this id to src/a.py.
        assert_eq!(listed[0]["id"], "d247ceddb5ec", "{path} from {folder}");
        assert!(sandbox.path(folder).join(listed[0]["file"].as_str().unwrap()).is_file());
    }
}

#[test]
fn a_broken_file_in_a_directory_is_a_warning() {
    let sandbox = project();
    sandbox.write("0.py", BROKEN);
    let outcome = sandbox.run(&["mutants", ".", "--rules", "r.mbr", "--json"]).exits(0);
    assert_eq!(outcome.says("skipped 0.py:2:6: this `(` is never closed").json_lines().len(), 1);
}

#[test]
fn a_named_file_must_be_there_and_be_python() {
    let sandbox = project();
    sandbox.write("b.py", BROKEN).run(&["mutants", "b.py"]).exits(2).says("b.py:2:6");
    sandbox.write("b.py", b"s = '\xe9'\n").run(&["mutants", "b.py"]).exits(2).says("b.py:1:6");
    sandbox.run(&["mutants", "c.py"]).exits(2).says("cannot read c.py");
    let utf16 = b"\xff\xfex\0\n\0";
    sandbox.write("b.py", utf16).run(&["mutants", "b.py"]).exits(2).says("save the file as UTF-8");
    sandbox
        .write("b.ipynb", "{}")
        .run(&["mutants", "b.ipynb"])
        .exits(2)
        .says("notebooks are not read");
}

#[test]
fn a_relative_import_has_its_full_name_wherever_the_command_runs() {
    let sandbox = Sandbox::new();
    let rules = "operator any.x { `$f()` => `` where $f names pack.low.pause }
        rule r { match k: _  apply any.x at k }";
    sandbox.write("src/pack/__init__.py", "").write("src/pack/streams/__init__.py", "");
    sandbox.write("src/pack/streams/m.py", "from ..low import pause\npause()\nother()\n");
    sandbox.write("r.mbr", rules).write("src/pack/streams/r.mbr", rules);
    for (folder, path) in [(".", "src"), ("src/pack/streams", "m.py")] {
        let mut command = sandbox.command(&["mutants", path, "--rules", "r.mbr", "--json"]);
        let mutants = Outcome::of(command.current_dir(sandbox.path(folder))).json_lines();
        assert_eq!(mutants.iter().map(|mutant| &mutant["line"]).collect::<Vec<_>>(), [2]);
    }
}

#[cfg(unix)]
#[test]
fn odd_names_come_back_as_they_are() {
    let sandbox = project();
    for name in ["-x.py", "two words.py", "ünï/日本.py", "\"q\"\n$(x).py", "a.py:3"] {
        assert_eq!(files_with_mutants(sandbox.write(name, LOOP), name), [name]);
    }
}

#[test]
fn however_a_file_is_saved_the_edit_fits_its_bytes() {
    let latin = [b"# coding: latin-1\n# caf\xe9\n", LOOP.as_bytes()].concat();
    let variants = [
        format!("\u{feff}{LOOP}").into_bytes(),
        LOOP.replace('\n', "\r\n").into_bytes(),
        LOOP.replace('\n', "\r").into_bytes(),
        LOOP.replace("    ", "\t").into_bytes(),
        LOOP.replace('\n', " \n\x0c\n").into_bytes(),
        LOOP.trim_end().into(),
        latin,
    ];
    let sandbox = project();
    let clean = mutants_of(&sandbox, "a.py").remove(0);
    for bytes in variants {
        let [mutant] = &mutants_of(sandbox.write("a.py", &bytes), "a.py")[..] else { panic!() };
        let offset = |field: &str| mutant[field].as_u64().unwrap() as usize;
        assert_eq!(&bytes[offset("start")..offset("end")], b"range(n)");
        assert_eq!([&mutant["id"], &mutant["replacement"]], [&clean["id"], &clean["replacement"]]);
    }
}
