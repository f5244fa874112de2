//! The conditions that a family's `scale` lines may be chosen from.

use mbhmpi_python::Kind;
use mbhmpi_python::term::{self, Term};
use mbhmpi_runtime::program::{
    Class, Comparison, Condition, Enclosure, Measure, Relation, Subject, Surrounding, Test,
};

use crate::generalise::Shape;
use crate::writing::numbered;

/// A condition on a family's matches.
pub(crate) struct Context {
    pub(crate) condition: Condition,
    /// A key that is equal for conditions that mean the same in other families, which lets rare families
    /// learn from common ones.
    pub(crate) topic: Option<String>,
}

/// The part that some code plays in a mistake.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// The mutant lacks the code.
    Lost,
    /// The mutant keeps the code.
    Kept,
    /// The mutant has the code in place of the right name.
    Wrong,
    Whole,
    Around,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    Expression,
    Identifier,
    Statements,
    Items,
}

struct Part {
    subject: Subject,
    role: Role,
    sort: Sort,
}

impl Part {
    fn topic(&self) -> String {
        match &self.subject {
            Subject::Surrounding(word) if self.role == Role::Around => word.to_string(),
            _ => format!("{:?} {:?}", self.role, self.sort),
        }
    }
}

const EXPRESSIONS: &[Class] = {
    use mbhmpi_runtime::program::Class::{
        Attribute, Binary, Bool, Call, Comparison, Constant, Int, Logical, Name, None, Str,
        Subscript, Unary,
    };
    &[
        Name, Attribute, Call, Subscript, Constant, Str, Int, Bool, None, Comparison, Logical,
        Unary, Binary,
    ]
};
const VARIABLES: &[Class] =
    &[Class::Local, Class::Parameter, Class::Optional, Class::Field, Class::Builtin];
const STATEMENTS: &[Class] = {
    use mbhmpi_runtime::program::Class::{
        Assignment, Empty, Exit, ExpressionStatement, For, If, Logging, Raise, Return, Try, Update,
    };
    &[Assignment, ExpressionStatement, Return, Raise, If, For, Try, Logging, Exit, Update, Empty]
};
const POSITIONS: &[Class] = &[Class::First, Class::Last, Class::Only];
const USES: &[Class] = &[
    Class::Condition,
    Class::Argument,
    Class::Callee,
    Class::Receiver,
    Class::Returned,
    Class::Assigned,
];
const NEEDS: &[Class] = &[Class::SoleUse, Class::SoleParameterUse, Class::Repeated];
const NOTES: &[Class] = &[Class::Commented, Class::Remarked, Class::Cited];

pub(crate) fn contexts(shape: &Shape) -> Vec<Context> {
    let mut list = List(Vec::new());
    let (whole, holes) = (whole(shape), holes(shape));
    let around = |word| Part {
        subject: Subject::Surrounding(word),
        role: Role::Around,
        sort: Sort::Statements,
    };
    let [parent, statement, previous, next] =
        [Surrounding::Parent, Surrounding::Statement, Surrounding::Previous, Surrounding::Next]
            .map(around);

    list.describe(&whole);
    holes.iter().for_each(|hole| list.describe(hole));
    list.above(&whole, Measure::Depth, &[1, 2, 3]);
    list.classes(&around(Surrounding::Function), &[Class::Initializer]);
    list.above(&around(Surrounding::Function), Measure::Lines, &[20, 50]);
    for block in [Enclosure::Loop, Enclosure::TryBody, Enclosure::Handler] {
        list.add(&whole, block.to_string(), Test::Enclosed(block));
    }
    if whole.sort == Sort::Statements {
        list.classes(&whole, &[Class::Diagnostic, Class::Tail]);
        list.above(&whole, Measure::Width, &[40, 60, 79]);
        list.classes(&previous, &[Class::Paragraph, Class::Commented]);
        list.classes(&next, &[Class::Commented, Class::Last]);
        list.relate(&whole, Relation::Shares, &previous);
        list.classes(&whole, &[NOTES, POSITIONS, &[Class::Paragraph]].concat());
        list.classes(&parent, &[Class::Def, Class::If, Class::For, Class::Try, Class::Except]);
        for neighbour in [&previous, &next] {
            list.classes(neighbour, &STATEMENTS[..7]);
            list.relate(&whole, Relation::Mirrors, neighbour);
        }
        list.relate(&whole, Relation::Feeds, &next);
        list.relate(&previous, Relation::Feeds, &whole);
        list.relate(&whole, Relation::Shares, &next);
    } else {
        list.classes(&whole, USES);
        list.classes(&whole, &[Class::Last, Class::Remarked]);
        list.classes(&whole, &[Class::Message, Class::Explained]);
        list.above(&statement, Measure::Lines, &[1, 4]);
        list.classes(&parent, &[Class::Call, Class::Conditional]);
        list.classes(
            &parent,
            &[Class::Keyword, Class::Logical, Class::Comparison, Class::Binary, Class::Unary],
        );
        list.classes(
            &parent,
            &[Class::Subscript, Class::Slice, Class::Except, Class::For, Class::Tuple],
        );
        list.classes(
            &statement,
            &[&STATEMENTS[..8], NOTES, &[Class::Update, Class::Last]].concat(),
        );
        list.above(&statement, Measure::Width, &[50, 70, 79]);
    }
    let is_telling = |hole: &&Part| hole.sort != Sort::Items;
    for (index, one) in holes.iter().enumerate().filter(|(_, hole)| is_telling(hole)) {
        holes[index + 1..].iter().filter(is_telling).for_each(|other| list.compare(one, other));
    }
    for wrong in holes.iter().filter(|hole| hole.role == Role::Wrong) {
        list.relate(wrong, Relation::Precedes, &whole);
        [&statement, &previous, &next]
            .iter()
            .for_each(|code| list.relate(wrong, Relation::Shares, code));
    }
    list.0
}

fn whole(shape: &Shape) -> Part {
    let first = &shape.pattern[0];
    let is_header = first.children().last().and_then(Term::kind) == Some(Kind::Absent)
        && first.kind().is_some_and(|kind| kind.is_clause() || kind.is_compound());
    let is_lines = !is_header && first.kind().is_some_and(|kind| !kind.is_expression())
        || shape.pattern.len() > 1;
    Part {
        subject: Subject::Surrounding(Surrounding::It),
        role: if shape.replacement.is_empty() { Role::Lost } else { Role::Whole },
        sort: if is_lines { Sort::Statements } else { Sort::Expression },
    }
}

fn holes(shape: &Shape) -> Vec<Part> {
    let part =
        |hole: usize, role, sort| Part { subject: Subject::Hole(numbered(hole)), role, sort };
    let root = Term::Node { kind: Kind::Module, label: "".into(), children: shape.pattern.clone() };
    let mut parts = Vec::new();
    for holder in term::parts(std::slice::from_ref(&root)) {
        for (slot, child) in holder.children().iter().enumerate() {
            let (Some(hole), Some(kind)) = (child.hole(), holder.kind()) else { continue };
            let sort = match (kind, slot) {
                (Kind::Block, _) => Sort::Statements,
                (Kind::Module, _) if shape.pattern.len() > 1 => Sort::Statements,
                _ if matches!(child, Term::Run(_)) => Sort::Items,
                (Kind::Attribute, 1)
                | (Kind::Keyword | Kind::Parameter, 0)
                | (Kind::Def | Kind::ExceptClause, 2) => Sort::Identifier,
                _ => Sort::Expression,
            };
            let is_kept = term::holes(&shape.replacement).any(|kept| kept == hole);
            parts.push((hole, part(hole, if is_kept { Role::Kept } else { Role::Lost }, sort)));
        }
    }
    parts.sort_by_key(|&(hole, _)| hole);
    parts.dedup_by_key(|&mut (hole, _)| hole);
    let wrong = shape.pool.map(|_| part(shape.holes, Role::Wrong, Sort::Identifier));
    parts.into_iter().map(|(_, part)| part).chain(wrong).collect()
}

struct List(Vec<Context>);

impl List {
    fn describe(&mut self, part: &Part) {
        let is_hole = matches!(part.subject, Subject::Hole(_));
        match part.sort {
            Sort::Items => self.above(part, Measure::Length, &[0, 1, 3]),
            Sort::Identifier => {
                self.classes(
                    part,
                    &[Class::Repeated, Class::Private, Class::Parameter, Class::Optional],
                );
                self.above(part, Measure::Length, &[4, 9]);
                self.above(part, Measure::Reads, &[0, 1, 3]);
            }
            Sort::Expression if is_hole => {
                self.classes(part, &[EXPRESSIONS, VARIABLES, NEEDS, &[Class::Private]].concat());
                if part.subject != Subject::Hole(numbered(0)) {
                    // The first hole begins where the match does.
                    self.classes(part, &[Class::Commented]);
                }
                self.classes(part, &[Class::Tuple, Class::List, Class::Comprehension]);
                self.above(part, Measure::Size, &[1, 3, 7]);
                self.above(part, Measure::Reads, &[1, 3]);
                self.above(part, Measure::Novelty, &[0, 1]);
            }
            Sort::Expression => {
                self.classes(part, &[Class::Repeated]);
                self.above(part, Measure::Lines, &[1, 3]);
            }
            Sort::Statements => {
                self.classes(part, if is_hole { STATEMENTS } else { &STATEMENTS[7..10] });
                self.classes(
                    part,
                    &[NEEDS, &[Class::Definition], if is_hole { NOTES } else { &[] }].concat(),
                );
                self.above(part, Measure::Lines, &[1, 2, 4, 8]);
                self.above(part, Measure::Novelty, &[0, 2, 5]);
                if is_hole {
                    self.above(part, Measure::Length, &[1, 2]);
                }
            }
        }
    }

    fn compare(&mut self, one: &Part, other: &Part) {
        if one.sort != Sort::Statements && other.sort != Sort::Statements {
            self.add(one, format!("== {}", other.topic()), Test::Equals(other.subject.clone()));
            self.relate(one, Relation::Resembles, other);
        }
        if other.role == Role::Wrong {
            self.relate(one, Relation::DerivesFrom, other);
            self.relate(other, Relation::DerivesFrom, one);
        } else if one.sort != Sort::Identifier && other.sort != Sort::Identifier {
            self.relate(one, Relation::Shares, other);
        }
        if other.sort == Sort::Statements {
            self.relate(other, Relation::Feeds, one);
        }
    }

    fn classes(&mut self, part: &Part, classes: &[Class]) {
        classes.iter().for_each(|&class| self.add(part, class.to_string(), Test::Is(vec![class])));
    }

    fn above(&mut self, part: &Part, measure: Measure, limits: &[i64]) {
        for &limit in limits {
            self.add(
                part,
                format!("{measure} > {limit}"),
                Test::Measured(measure, Comparison::Greater, limit),
            );
        }
    }

    fn relate(&mut self, one: &Part, relation: Relation, other: &Part) {
        self.add(
            one,
            format!("{relation} {}", other.topic()),
            Test::Related(relation, other.subject.clone()),
        );
    }

    fn add(&mut self, part: &Part, question: String, test: Test) {
        self.push(part, question, Condition::Test(part.subject.clone(), test));
    }

    fn push(&mut self, part: &Part, question: String, condition: Condition) {
        self.0.push(Context { condition, topic: Some(format!("{} {question}", part.topic())) });
    }
}
