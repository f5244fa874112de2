//! The lines that `--diff` takes for changed, in work trees of every shape.

use std::path::{Path, PathBuf};

use mbhmpi_history::{Changes, changed_lines, export_tree, file_at};

use super::project::Project;
use crate::sandbox::Outcome;

fn only(path: &str, line: usize) -> Changes {
    Changes::from([(PathBuf::from(path), vec![line..=line])])
}

#[test]
fn a_range_leaves_the_work_tree_out_and_can_be_exported() {
    let project = Project::with(&[], &["lib/tax.py"]);
    project.change(&["lib/tax.py", "cart.py"], "One");
    project.change(&["lib/tax.py"], "Two");
    project.sandbox.write("shop/lib/new.py", "x = 1\n");
    let lib = project.path().join("lib");
    assert_eq!(changed_lines(&lib, "HEAD~2..HEAD~1").unwrap(), only("tax.py", 2));
    assert_eq!(changed_lines(&lib, "HEAD~1...").unwrap(), only("tax.py", 4));
    assert_eq!(changed_lines(&lib, "HEAD").unwrap(), only("new.py", 1));

    export_tree(&lib, "HEAD~1", &project.sandbox.path("copy")).unwrap();
    let copied = project.sandbox.read("copy/tax.py");
    assert_eq!(copied.matches("None").count(), 1);
    assert_eq!(file_at(&lib, "HEAD~1", Path::new("tax.py")).unwrap(), copied.as_bytes());
    assert_eq!(project.git(&["status", "--short"]), "?? lib/new.py");
}

#[cfg(unix)]
#[test]
fn what_is_no_file_in_the_work_tree_is_passed_over() {
    let project = Project::with(&[], &["lib/tax.py"]);
    let start = project.git(&["rev-parse", "HEAD"]);
    project.git(&["clone", ".", "module.py"]);
    std::os::unix::fs::symlink("nowhere", project.path().join("link.py")).unwrap();
    project.change(&["lib/tax.py", "cart.py"], "More");
    project.git(&["sparse-checkout", "set", "elsewhere"]);
    assert!(!project.path().join("lib").exists());
    assert_eq!(changed_lines(&project.path(), &start).unwrap(), only("cart.py", 2));
}

#[test]
fn a_hook_s_variables_do_not_make_unchanged_lines_count() {
    let project = Project::with(&[], &["lib/tax.py"]);
    project.git(&["worktree", "add", "--detach", "../linked"]);
    let mut command = project.sandbox.command(&["inspect", "--diff", "HEAD"]);
    command.current_dir(project.sandbox.path("linked/lib")).env("EDITOR", "true");
    command.env("GIT_DIR", project.path().join(".git/worktrees/linked"));
    Outcome::of(&mut command).exits(0).says("nothing to plant");
}
