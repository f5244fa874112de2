//! Checks a program that came from outside, table by table.
//!
//! What passes is a forest whose jumps all lead forward, so one run passes each instruction once,
//! but for those after a `Seek` or a `Keywords`, which the VM meters.

use mbhmpi_python::{NeededImport, Pattern, Strictness};

use crate::program::{Address, Instruction, Operator, Paths, Program, Rewrite, Rule, Test};

/// Longer code than any rule file may hold between backticks.
const MAX_CODE_BYTES: usize = 64 << 10;

type Checked = Result<(), String>;

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn is_weight(weight: f64) -> bool {
    weight.is_finite() && weight >= 0.0
}

fn verify_python(rewrite: &Rewrite, strictness: Strictness) -> Checked {
    let further = rewrite.also.iter().flat_map(|also| &also.sides);
    let further = further.flat_map(|sides| [&sides.pattern, &sides.replacement]);
    let mut code =
        [&rewrite.pattern, &rewrite.replacement].into_iter().chain(further).chain(&rewrite.needs);
    require(code.all(|code| code.len() <= MAX_CODE_BYTES), "a rewrite is too long")?;
    let (pattern, _) =
        rewrite.parse(strictness).map_err(|error| format!("a rewrite does not parse ({error})"))?;
    require(rewrite.parse_also(&pattern, strictness).is_ok(), "a further edit does not parse")?;
    require(
        rewrite.needs.iter().all(|code| NeededImport::parse(code).is_ok()),
        "an import does not parse",
    )
}

impl Program {
    pub(crate) fn verify(&self) -> Checked {
        require(
            self.probes.is_sorted_by(|a, b| a.pattern < b.pattern),
            "its probes are out of order",
        )?;
        for operator in &self.pack.operators {
            self.verify_operator(operator)
                .map_err(|fault| format!("in operator {:?}, {fault}", operator.name))?;
        }
        for rule in &self.pack.rules {
            self.verify_rule(rule).map_err(|fault| format!("in rule {:?}, {fault}", rule.name))?;
        }
        self.verify_code()
    }

    fn verify_operator(&self, operator: &Operator) -> Checked {
        require(is_weight(operator.weight), "the weight is no number")?;
        let paths = &operator.reporting.paths;
        require(paths.is_empty() || Paths::new(paths).is_ok(), "a path does not parse")?;
        for rewrite in &operator.rewrites {
            verify_python(rewrite, self.strictness)?;
            require(
                rewrite.scales.iter().all(|scale| is_weight(scale.factor)),
                "a scale is no number",
            )?;
            for (_, test) in rewrite.conditions().flat_map(|condition| condition.tests()) {
                match test {
                    Test::Search(regex) => {
                        require(regex::Regex::new(regex).is_ok(), "a regex does not parse")?
                    }
                    Test::Has(pattern) | Test::Matches(pattern) => {
                        require(
                            pattern.len() <= MAX_CODE_BYTES && Pattern::parse(pattern).is_ok(),
                            "a pattern does not parse",
                        )?;
                        require(self.probe(pattern).is_some(), "a pattern has no code")?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn verify_rule(&self, rule: &Rule) -> Checked {
        rule.applications.iter().try_for_each(|application| {
            require(rule.template.holds_label(&application.label), "a label is missing")?;
            let are_known = application
                .operators
                .iter()
                .all(|&index| (index as usize) < self.pack.operators.len());
            require(are_known, "an operator is missing")
        })
    }

    fn verify_code(&self) -> Checked {
        let mut is_reached = vec![false; self.code.len()];
        let mut reach = |address: Address| match is_reached.get_mut(address as usize) {
            Some(reached) => {
                require(!std::mem::replace(reached, true), "two paths lead to one instruction")
            }
            None => Err("a jump leaves the code".to_owned()),
        };
        reach(0)?;
        self.probes.iter().try_for_each(|probe| reach(probe.entry))?;
        for (address, instruction) in (0..).zip(&self.code) {
            let checked = self.verify_instruction(instruction).and_then(|()| {
                instruction.successors(address).into_iter().try_for_each(|next| {
                    require(next > address, "a jump leads back").and_then(|()| reach(next))
                })
            });
            checked.map_err(|fault| format!("at instruction {address}, {fault}"))?;
        }
        Ok(())
    }

    fn verify_instruction(&self, instruction: &Instruction) -> Checked {
        match instruction {
            Instruction::SwitchKind(_, cases) => {
                require(cases.is_sorted_by(|a, b| a.0 < b.0), "the cases are out of order")
            }
            Instruction::SwitchLabel(_, cases) => {
                require(cases.is_sorted_by(|a, b| a.0 < b.0), "the cases are out of order")
            }
            Instruction::Accept { operator, rewrite, .. } => {
                let operator = self.pack.operators.get(*operator as usize);
                require(
                    operator.is_some_and(|operator| (*rewrite as usize) < operator.rewrites.len()),
                    "the rewrite is missing",
                )
            }
            _ => Ok(()),
        }
    }

    /// Where the code for the pattern of a `has` or a `matches` begins.
    pub fn probe(&self, pattern: &str) -> Option<Address> {
        let index =
            self.probes.binary_search_by(|probe| probe.pattern.as_str().cmp(pattern)).ok()?;
        Some(self.probes[index].entry)
    }
}
