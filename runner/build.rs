//! `include_dir!` does not tell cargo when a file is added to the worker.

fn main() {
    println!("cargo::rerun-if-changed=worker");
}
