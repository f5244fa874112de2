//! The fixed words of the language, each with what an editor says of it.

pub(crate) type Glossary = &'static [(&'static str, &'static str)];

pub(crate) const ITEMS: Glossary = &[
    ("operator", "One kind of mistake, as rewrites of Python."),
    ("rule", "Applies operators where the nesting tree matches a template."),
    ("set", "Names a set of operators."),
    ("use", "Brings in the operators, sets and conditions of another pack, not its rules."),
    ("as", "`use … as NAME` keeps the pack's names apart, behind `NAME::`."),
    ("pack", "The pack's name, version, licence and link."),
    ("condition", "`condition NAME($x) = …` names a condition."),
    ("apply", "`apply OPERATORS` applies them by the rules of the packs in use."),
    ("weight", "`weight 0.5 for OPERATORS` replaces their weights."),
    ("scale", "`scale 2 for OPERATORS when …` multiplies their weights."),
];
pub(crate) const ABOUT: Glossary = &[
    ("doc", "What the pack is for."),
    ("version", "The pack's own version."),
    ("license", "The terms on which others may use the pack."),
    ("link", "Where the pack is published."),
];
pub(crate) const FIELDS: Glossary = &[
    ("doc", "What goes wrong."),
    ("ask", "The question that leads a reader to the fault."),
    ("tags", "Words to select the operator by, with `tag:NAME`."),
    ("weight", "How much its mutants matter beside others; 1 by default."),
    ("in", "Where in its target the operator looks."),
    ("example", "A source and one of its mutants, or `none`. `check` runs it."),
    ("support", "How many fixes showed this mistake."),
    ("seen", "The fixes that showed this mistake."),
    (
        "deprecated",
        "What to use instead. `check` shows it wherever another file names the operator.",
    ),
    ("fix", "A rewrite from the wrong code to the right code, which `scan` looks for."),
    ("find", "A pattern of wrong code, which `scan` reports with no replacement."),
    ("message", "What `scan` says of a finding. It may quote holes, as in \"`$x` is closed\"."),
    ("severity", "How much a finding matters; `warning` by default."),
    ("link", "Where to read more about a finding."),
    ("paths", "The files that `scan` looks in, as patterns of a .gitignore. `!` leaves files out."),
    ("also", "A further edit in the same function, as part of the same mutation."),
    ("every", "The further edit is made at all of its places at once."),
    ("needs", "An import to add to the file, unless it is there."),
    ("where", "The condition under which the rewrite fires."),
    ("scale", "`scale 3 when …` multiplies the rewrite's weight."),
    ("when", "The condition under which the scale holds."),
    ("and", "Both hold. The left side may bind a hole for the right."),
    ("or", "Either holds."),
    ("none", "The operator gives no mutant of this example."),
];
pub(crate) const PLACES: Glossary = &[
    ("header", "The target's clause lines."),
    ("body", "The target's own simple statements."),
    ("block", "Simple statements at any depth, without entering a loop, `def` or `class`."),
    ("statement", "The target itself, whole."),
];
pub(crate) const PREFIXES: Glossary = &[
    ("not", "The test does not hold."),
    ("imported", "The file imports this module or name."),
    ("defined", "Code at the match can read this name."),
];
pub(crate) const VERBS: Glossary = &[
    ("is", "It belongs to one of these classes."),
    ("has", "The pattern matches somewhere inside it."),
    ("matches", "The pattern matches it as a whole."),
    ("inside", "It lies in such a block, or in code of this class, pattern or condition."),
    ("in", "It is in this pool. A new hole takes each name in turn."),
    ("names", "It is this dotted name, however the file imports it."),
];
pub(crate) const CLAUSES: Glossary = &[
    ("match", "The template that the nesting tree must fit."),
    ("apply", "`apply OPERATORS at LABEL`"),
    ("at", "The label of the targets."),
    ("where", "The condition under which these operators are applied."),
    ("limit", "How many of their mutants each function keeps, the heaviest first."),
];
pub(crate) const OUTERMOST: Glossary =
    &[("outermost", "Only the targets with no other target above them.")];
