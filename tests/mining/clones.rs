//! Clones of every shape, and directories that are none.

use super::column;
use super::project::Project;
use crate::sandbox::Outcome;

const TITLES: [&str; 3] = ["Fix the cart", "Fix the price", "Fix the stock"];

fn with_three_fixes(project: Project) -> Project {
    for (file, title) in ["cart.py", "price.py", "stock.py"].into_iter().zip(TITLES) {
        project.change(&[file], title);
    }
    project
}

fn clone(project: &Project, flags: &[&str], name: &str) {
    let url = format!("file://{}", project.path().display());
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    project.git(&[&["clone", &url, &format!("../{name}")], flags].concat());
}

#[test]
fn bare_clones_and_linked_work_trees_give_the_same_fixes() {
    let project = with_three_fixes(Project::new());
    clone(&project, &["--bare"], "bare/shop.git");
    project.git(&["worktree", "add", "--detach", "../linked/shop"]);
    let expected = project.fixes(&["shop"]);
    assert_eq!(column(&expected, "title"), TITLES);
    for source in ["bare/shop.git", "linked/shop", "shop/.git"] {
        assert_eq!(project.fixes(&[source]).stdout, expected.stdout, "{source}");
    }
}

#[test]
fn a_sha_256_repository_is_read() {
    let project = with_three_fixes(Project::with(&["--object-format=sha256"], &[]));
    assert_eq!(column(&project.fixes(&["shop"]), "title"), TITLES);
}

#[test]
fn namesakes_are_told_apart_and_a_repeated_source_is_read_once() {
    let project = Project::new();
    project.change(&["cart.py"], "Fix it (#1)");
    clone(&project, &[], "east/shop");
    clone(&project, &[], "west/shop");
    let found = project.fixes(&["east/shop", "west/shop", "east/shop"]);
    assert_eq!(column(&found, "reference"), ["east/shop#1", "west/shop#1"]);
}

#[test]
fn a_shallow_clone_loses_only_its_first_commit() {
    let project = with_three_fixes(Project::new());
    clone(&project, &["--depth=2"], "shallow");
    let found = project.fixes(&["shallow"]).says("1 missing from the clone");
    assert_eq!(column(&found, "title"), ["Fix the stock"]);
}

#[test]
fn a_partial_clone_is_not_made_to_fetch() {
    let project = with_three_fixes(Project::new());
    for (filter, name) in [("--filter=blob:none", "blobless"), ("--filter=tree:0", "treeless")] {
        clone(&project, &["--bare", filter], name);
        let objects = || project.git(&["-C", &format!("../{name}"), "count-objects", "-v"]);
        let before = objects();
        project.fixes(&[name]).says("3 missing from the clone");
        assert_eq!(objects(), before);
    }
}

#[test]
fn a_lost_or_corrupt_object_costs_only_its_own_fix() {
    let project = with_three_fixes(Project::new());
    let [lost, corrupt] = ["HEAD:cart.py", "HEAD:price.py"].map(|name| project.object_file(name));
    let bytes = std::fs::read(&corrupt).unwrap();
    std::fs::remove_file(lost).unwrap();
    std::fs::remove_file(&corrupt).unwrap();
    std::fs::write(corrupt, &bytes[..bytes.len() - 20]).unwrap();
    let found = project.fixes(&["shop"]).says("2 missing from the clone");
    assert_eq!(column(&found, "title"), ["Fix the stock"]);
}

#[test]
fn a_git_hook_s_variables_do_not_redirect_the_reading() {
    let (project, other) = (with_three_fixes(Project::new()), Project::new());
    let mut command = project.sandbox.command(&["fixes", "--json", "shop"]);
    let found = Outcome::of(command.env("GIT_DIR", other.path().join(".git"))).exits(0);
    assert_eq!(column(&found, "title"), TITLES);
}

#[test]
fn what_is_no_history_is_refused_with_the_cause() {
    let project = Project::with(&[], &["lib/tax.py"]);
    project.git(&["init", "../empty"]);
    let refusal = |source| project.sandbox.run(&["fixes", source]).exits(2);
    refusal("shop/lib").says("shop/lib is not the top of a git clone");
    refusal("empty").says("empty has no commits");
    refusal("nowhere").says("nowhere is not a directory, a file or");
    let mut without_git = project.sandbox.command(&["fixes", "shop"]);
    Outcome::of(without_git.env("PATH", "")).exits(2).says("install git");
}
