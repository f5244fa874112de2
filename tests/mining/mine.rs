//! The `mine` command around the learner: where its output goes, and what it refuses.

use super::project::Project;

fn with_a_recurring_mistake() -> Project {
    let project = Project::new();
    for (number, file) in (1..).zip(["cart.py", "price.py", "stock.py", "cart.py"]) {
        project.change(&[file], &format!("Fix a lookup (#{number})"));
    }
    project
}

#[test]
fn the_pack_goes_to_a_file_or_to_stdout_and_plants_the_mistake_again() {
    let sandbox = with_a_recurring_mistake().sandbox;
    let written = sandbox.run(&["mine", "shop", "-o", "my shop.mbr"]).exits(0);
    let written = written.says("shop: 4 fixes among 5 changes").says("from 4 edits in 4 fixes");
    assert_eq!(written.says("--rules 'my shop.mbr'").stdout, "");
    assert_eq!(sandbox.run(&["mine", "shop"]).exits(0).stdout, sandbox.read("my shop.mbr"));

    let code = "def take(rows, key):\n    return rows.pop(key, None)\n";
    sandbox.write("new.py", code).run(&["compile", "my shop.mbr"]).exits(0);
    let mutants = sandbox.run(&["mutants", "new.py", "--json", "--rules", "my shop.mbc"]).exits(0);
    assert!(mutants.json_lines().iter().any(|mutant| {
        let [start, end] = ["start", "end"].map(|field| mutant[field].as_u64().unwrap() as usize);
        let mutated = [&code[..start], mutant["replacement"].as_str().unwrap(), &code[end..]];
        mutated.concat().ends_with("rows.pop(key)\n")
    }));
}

#[test]
fn json_counts_each_source_and_against_leaves_out_what_a_library_has() {
    let sandbox = with_a_recurring_mistake().sandbox;
    sandbox.write("none.jsonl", "");
    let mine = |flags: &[&str]| {
        let arguments = [&["mine", "shop", "none.jsonl", "--json"], flags].concat();
        sandbox.run(&arguments).exits(0).json_lines().remove(0)
    };
    let all = mine(&["-o", "shop.mbr"]);
    assert_eq!(all["sources"][0]["skipped"], serde_json::json!({"not_a_fix": 1}));
    assert_eq!(all["sources"][1]["name"], "none.jsonl");
    assert_eq!(all["operators"][0]["support"], 4);
    let lacking = mine(&["--against", "shop.mbr"]);
    assert_eq!(lacking["operators"], serde_json::json!([]));
    assert_eq!(lacking["known"], all["operators"].as_array().unwrap().len());
}

#[test]
fn no_input_or_earlier_pack_is_lost() {
    let sandbox = with_a_recurring_mistake().sandbox;
    sandbox.write("bad.jsonl", "{").write("library.mbr", "# Reviewed.\n");
    for (arguments, cause) in [
        ("shop --against library.mbr -o ./library.mbr", "is an input"),
        ("bad.jsonl --html bad.jsonl", "is an input"),
        ("shop bad.jsonl -o new.mbr", "bad.jsonl:1"),
        ("shop --html library.mbr", "is not a review page"),
        ("shop -o nowhere/shop.mbr", "its directory does not exist"),
        ("shop -o shop.mbc", "would not hold bytecode"),
        ("shop -o a --html a", "name the same file"),
        ("shop -o shop", "it is a directory"),
    ] {
        let arguments: Vec<_> = ["mine"].into_iter().chain(arguments.split(' ')).collect();
        sandbox.run(&arguments).exits(2).says(cause);
    }
    assert_eq!([sandbox.read("bad.jsonl"), sandbox.read("library.mbr")], ["{", "# Reviewed.\n"]);
}
