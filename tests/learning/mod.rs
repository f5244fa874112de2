//! What mined rules say and re-create.

mod eval;
mod kinds;
mod own;
mod review;
mod specific;
mod standard;
mod weights;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// A line of a file of pairs.
fn pair(fixed: &str, buggy: &str) -> Value {
    json!({"fixed": fixed, "buggy": buggy})
}

/// The two versions of some code in which each change is marked as `«fixed|buggy»`.
fn sides(marked: &str) -> [String; 2] {
    [0, 1].map(|side| {
        let pick = |(index, part)| match index % 2 {
            0 => part,
            _ => str::split(part, '|').nth(side).unwrap(),
        };
        marked.split(['«', '»']).enumerate().map(pick).collect()
    })
}

fn with_pairs(pairs: impl IntoIterator<Item = Value>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pairs.jsonl",
        pairs.into_iter().map(|pair| format!("{pair}\n")).collect::<String>(),
    );
    sandbox
}

/// Mines pairs.jsonl into mined.mbr, which must be faultless, and gives the operators.
#[track_caller]
fn mine(sandbox: &Sandbox) -> Vec<Value> {
    let mined = sandbox.run(&["mine", "pairs.jsonl", "-o", "mined.mbr", "--json"]).exits(0);
    sandbox.run(&["check", "--strict", "mined.mbr"]).exits(0);
    sandbox.run(&["fmt", "--check", "mined.mbr"]).exits(0);
    mined.json_lines()[0]["operators"].as_array().unwrap().clone()
}

struct Mutant {
    code: String,
    operator: String,
    weight: f64,
}

/// The mutants of `code`, the heaviest first.
fn mutants(sandbox: &Sandbox, rules: &str, code: &str) -> Vec<Mutant> {
    sandbox.write("other.py", code);
    let listed = sandbox.run(&["mutants", "other.py", "--json", "--rules", rules]).exits(0);
    let mutant = |line: &Value| {
        let [start, end] = ["start", "end"].map(|field| line[field].as_u64().unwrap() as usize);
        Mutant {
            code: [&code[..start], line["replacement"].as_str().unwrap(), &code[end..]].concat(),
            operator: line["operator"].as_str().unwrap().into(),
            weight: line["weight"].as_f64().unwrap(),
        }
    };
    let mut mutants: Vec<_> = listed.json_lines().iter().map(mutant).collect();
    mutants.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    mutants
}
