//! The top of `--help`, where commands are grouped by who uses them. clap has only one flat list.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Learn from past bugs, and find where they still live",
        &["regress", "mine", "scan", "fixes", "extract", "eval"],
    ),
    (
        "Write and keep a pack of rules",
        &["check", "fmt", "operators", "mutants", "explain", "compile", "lsp"],
    ),
    (
        "Inspect code, and score a reviewer",
        &["inspect", "mutate", "score", "hotspots", "history", "handout", "grade"],
    ),
    (
        "Find the faults that your tests miss",
        &["run", "results", "browse", "show", "suggest", "apply", "accept", "report", "merge"],
    ),
    ("Other", &["completions", "help"]),
];

pub(crate) fn grouped(mut program: Command) -> Command {
    // Building adds the `help` command.
    program.build();
    let heading = *program.get_styles().get_header();
    let mut lists = StyledStr::new();
    for (title, names) in GROUPS {
        let _ = writeln!(lists, "{heading}{title}:{heading:#}\n{}", list(&program, names).ansi());
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    program.before_help(lists).help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{{before-help}}{options}"
    ))
}

/// Has clap lay out some of the commands, so that they wrap as the rest of the help does.
fn list(program: &Command, names: &[&str]) -> StyledStr {
    let commands = names.iter().filter_map(|name| program.find_subcommand(name));
    let commands =
        commands.enumerate().map(|(place, command)| command.clone().display_order(place));
    let group = Command::new("group").disable_help_subcommand(true).subcommands(commands);
    group.help_template("{subcommands}").render_help()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn each_command_is_in_one_group() {
        let program = super::grouped(crate::Arguments::command());
        let mut known: Vec<_> = program.get_subcommands().map(clap::Command::get_name).collect();
        let mut grouped = super::GROUPS.map(|(_, names)| names).concat();
        known.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, known);
    }
}
