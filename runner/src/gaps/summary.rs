//! What the tests lack, in one sentence.

use mbhmpi_python::Kind;

use super::grouping::Group;

/// `function` is the full name of the function or class that holds the group.
pub(super) fn summary(group: &Group<'_>, function: Option<&str>) -> String {
    let within = function.map_or_else(String::new, |name| format!(" in `{name}`"));
    let line = group.members[0].line;
    match (group.region.kind(), function) {
        (Kind::Def, Some(name)) if group.is_never_entered() => format!("No test calls `{name}`."),
        _ if group.is_never_entered() => {
            let keyword = group.region.text().split(|c: char| !c.is_alphabetic()).next();
            format!("No test enters this `{}` block{within}.", keyword.unwrap_or_default())
        }
        _ if group.is_uncovered() => format!("No test runs this code{within}."),
        _ if group.members.iter().any(|member| member.line != line) => {
            format!("The tests do not check what these lines do{within}.")
        }
        _ => {
            let part = match line.kind() {
                Kind::IfClause | Kind::WhileClause | Kind::Assert => "condition",
                Kind::ForClause => "loop",
                Kind::TryClause | Kind::ExceptClause => "error handling",
                Kind::Def => "signature",
                Kind::Return => "returned value",
                Kind::Assign | Kind::AugAssign | Kind::AnnAssign => "assignment",
                _ => "statement",
            };
            format!("The tests do not fully check this {part}{within}.")
        }
    }
}
