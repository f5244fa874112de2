//! Seeded random Python and rules, over few names so that they often match.

use fastrand::Rng;

pub(crate) struct Sampler {
    pub(crate) rng: Rng,
    /// The holes spelled so far, if this is a pattern.
    holes: Option<Vec<&'static str>>,
}

impl Sampler {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), holes: None }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn hole(&mut self, names: &[&'static str]) -> Option<String> {
        let name = self.pick(names);
        let holes = self.holes.as_mut().filter(|_| self.rng.u8(..5) < 2)?;
        holes.push(name);
        Some(name.into())
    }

    /// Fills a shape: `E` is an expression, `L` a list of them, `K` some keyword arguments, `B` a block.
    fn fill(&mut self, shape: &str, depth: usize) -> String {
        let part = |c| match c {
            'E' => self.expression(depth),
            'L' => (0..self.rng.usize(..4))
                .map(|_| {
                    self.hole(&["$$r", "$$s", "$$_"]).unwrap_or_else(|| self.expression(depth))
                })
                .collect::<Vec<_>>()
                .join(", "),
            'K' => self.keywords(depth),
            'B' => format!("\n{}", self.statements(depth)).replace('\n', "\n  "),
            other => other.to_string(),
        };
        shape.chars().map(part).collect()
    }

    /// Different keywords in a random order, each with a comma after it.
    fn keywords(&mut self, depth: usize) -> String {
        let mut names = ["k", "m", "n"];
        self.rng.shuffle(&mut names);
        let mut text = String::new();
        for name in &names[..self.rng.usize(1..=names.len())] {
            let name = self.hole(&["$_", "$y"]).unwrap_or_else(|| (*name).into());
            let value = self.hole(&["$x", "$_"]).unwrap_or_else(|| self.expression(depth / 2));
            text += &format!("{name}={value}, ");
        }
        text
    }

    fn expression(&mut self, depth: usize) -> String {
        let shapes = [
            "f(L)",
            "f(L)",
            "a.m(L)",
            "f(K)",
            "f(E, K**a)",
            "[L]",
            "(E + E)",
            "(E * E)",
            "(E < E)",
            "(E < E < E)",
            "(E and E)",
            "(E or E)",
            "(not E)",
            "(-E)",
            "(E ** E)",
            "a[E]",
            "a[E:]",
            "(E if E else E)",
            "(E, E)",
            "f(E,  # why\n k=E)",
            "(lambda: E)",
            "f(E for a in E)",
            "{E: E}",
        ];
        let shape = if depth == 0 || self.rng.bool() {
            self.pick(&["a", "b", "1", "'s'"])
        } else {
            self.pick(&shapes)
        };
        self.hole(&["$x", "$y", "$_"]).unwrap_or_else(|| self.fill(shape, depth.saturating_sub(1)))
    }

    fn statement(&mut self, depth: usize) -> String {
        let simple = ["f(L)", "a = E", "b += E  # how", "return E", "assert E", "f(); a = E"];
        let compound = [
            "if E:B",
            "if E:B\nelif E:B",
            "if E:B\nelse:B",
            "if E: f()",
            "for a in E:B",
            "while E:B",
            "with E:B",
            "try:B\nexcept E:B",
            "try:B\nexcept E as e:B",
        ];
        let shape =
            if depth == 0 || self.rng.bool() { self.pick(&simple) } else { self.pick(&compound) };
        self.fill(shape, depth.saturating_sub(1))
    }

    fn statements(&mut self, depth: usize) -> String {
        let count = self.rng.usize(1..3);
        (0..count)
            .map(|_| self.hole(&["$$t", "$$u"]).unwrap_or_else(|| self.statement(depth)))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub(crate) fn module(&mut self) -> String {
        (0..3).map(|_| self.fill("def g(a, b):B\n", 4)).collect()
    }

    fn rewrite(&mut self) -> String {
        self.holes = Some(Vec::new());
        let header = self.pick(&["if E:", "while E:", "for $x in E:", "with E:"]);
        let form = self.rng.u8(..5);
        let pattern = match form {
            0 => self.fill(header, 0),
            1 => self.statements(1),
            _ => self.expression(2),
        };
        let holes = self.holes.take().unwrap_or_default();
        let bound =
            |name: &'static str, otherwise| if holes.contains(&name) { name } else { otherwise };
        let shape = match form {
            0 => self.pick(&["if not X:", "while X:"]),
            1 => self.pick(&["", "T", "if X:\n  T", "f(R)\nT", "T\nreturn Y"]),
            _ => self.pick(&[
                "X",
                "X - Y",
                "X <= Y",
                "not X",
                "X.m(R)",
                "[R, Y]",
                "(R,)",
                "-X ** Y",
                "X if Y else 0",
                "lambda: X",
                "X or Y",
                "(X, Y)",
            ]),
        };
        let replacement =
            [('X', "$x", "z"), ('Y', "$y", "2"), ('R', "$$r", "z"), ('T', "$$t", "z()")]
                .into_iter()
                .fold(shape.to_owned(), |text, (mark, name, otherwise)| {
                    text.replace(mark, bound(name, otherwise))
                });
        let tests = [
            "",
            "",
            "where X is name|call",
            "where X has `f($$_, 1, $$_)`",
            "where not X in locals",
            "scale 2 when X has `a`",
        ];
        format!(
            "```\n{pattern}\n``` => ```\n{replacement}\n``` {}",
            self.pick(&tests).replace('X', bound("$x", "it"))
        )
    }

    /// A rewrite of a call with keywords, or of a handler.
    fn relaxed_rewrite(&mut self) -> &'static str {
        self.pick(&[
            "`f($$r, k=$x)` => `f($$r)`",
            "`f($$r, k=$x, m=$y)` => `f($$r, k=$y, z=$x)`",
            "`f(m=$x, k=$y)` => `f(m=$y, k=$x)`",
            "`f($x, $y=$_, $$r)` => `f($$r)`",
            "`f(n=$x, $$r)` => `f($x, $$r)`",
            "`f($$r, $_=$x, $_=$y, $$s)` => `f($$r, $$s)`",
            "`f($$r, $x, m=$_, $$s, $y=a, **a)` => `f($$r, $$s)`",
            "`$x` => `z` where $x matches `f($$_, n=$_, k=$_)`",
            "`except $x:` => `except z:`",
            "`except $x:` => `except:`",
            "`except $x: $$t` => ```\nexcept $x: $$t\nexcept (z): $$t\n```",
        ])
    }

    /// With the label `k` on one node, if `is_labelled`.
    fn template(&mut self, depth: usize, is_labelled: bool) -> String {
        let count = if depth == 0 { 0 } else { self.rng.usize(..3) };
        let labelled = is_labelled.then(|| self.rng.usize(..=count));
        let children: Vec<_> = (0..count)
            .map(|index| {
                let reach = if labelled == Some(index) {
                    self.pick(&["", "... "])
                } else {
                    self.pick(&["", "", "... ", "... ", "!", "!... "])
                };
                format!("{reach}{}", self.template(depth - 1, labelled == Some(index)))
            })
            .collect();
        let (label, keyword) = (
            if labelled == Some(count) { "k: " } else { "" },
            self.pick(&["_", "_", "if", "def", "(for | while | with)"]),
        );
        if children.is_empty() {
            format!("{label}{keyword}")
        } else {
            format!("{label}{keyword} {{ {} }}", children.join(", "))
        }
    }

    pub(crate) fn rules(&mut self) -> String {
        let mut text = format!(
            "operator any.relaxed {{ {} {} }}\n",
            self.relaxed_rewrite(),
            self.relaxed_rewrite()
        );
        text += "rule relaxed { match k: _  apply any.relaxed at k }\n";
        for index in 0..12 {
            let name = format!("{}.o{index}", self.pick(&["any", "any", "any", "if", "def"]));
            let place = self.pick(&["", "", "in header", "in body", "in block", "in statement"]);
            text +=
                &format!("operator {name} {{ {place} {} {} }}\n", self.rewrite(), self.rewrite());
            let (template, outermost) =
                (self.template(index % 3, true), self.pick(&["", "", "outermost"]));
            text +=
                &format!("rule r{index} {{ match {template}  apply {name} at {outermost} k }}\n");
        }
        text
    }
}

/// How many seeds a property tries. `MBHMPI_FUZZ_RUNS` raises it.
pub(crate) fn runs(default: u64) -> u64 {
    std::env::var("MBHMPI_FUZZ_RUNS").map_or(default, |runs| runs.parse().unwrap())
}
