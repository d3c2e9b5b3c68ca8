//! Well-typed functions that use their variables with no regard for ownership. The checker may
//! refuse one for that, but whatever it accepts has to compile.

use std::collections::HashMap;
use std::fs;

use chaski_cli::check::check;
use chaski_cli::modules::Modules;

use crate::support::{chaski, finish};

const PRELUDE: &str = include_str!("prelude.incn");
const GRAMMAR: &str = include_str!("grammar.txt");

/// What every function starts with, each a parameter or a local.
const VARIABLES: [(&str, &str); 11] = [
    ("int", "int"),
    ("str", "str"),
    ("list", "list[int]"),
    ("names", "list[str]"),
    ("table", "dict[str, int]"),
    ("maybe", "Option[str]"),
    ("meter", "Meter"),
    ("source", "Count"),
    ("rig", "Rig"),
    ("task", "JoinHandle[int]"),
    ("function", "Callable[(int) -> int]"),
];

const REFUSALS: [&str; 6] = [
    "use-after-move",
    "borrow-conflict",
    "overlapping-advancement",
    "callback-signature",
    "callback-async-mismatch",
    "immutable-binding",
];

struct Writer {
    random: fastrand::Rng,
    rules: HashMap<&'static str, Vec<&'static str>>,
    /// Each variable in scope, with its kind.
    variables: Vec<(String, String)>,
    declared: usize,
}

impl Writer {
    fn function(seed: u64) -> String {
        let mut rules = HashMap::<_, Vec<_>>::new();
        for (kind, expansion) in GRAMMAR
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.split_once(" = "))
        {
            rules.entry(kind).or_default().push(expansion);
        }
        let mut writer = Self {
            random: fastrand::Rng::with_seed(seed),
            rules,
            variables: Vec::new(),
            declared: 0,
        };
        let (mut params, mut body) = (Vec::new(), Vec::new());
        for (kind, ty) in VARIABLES {
            let name = format!("the_{kind}");
            match writer.random.u8(..4) {
                0 => params.push(format!("{name}: {ty}")),
                1 => params.push(format!("mut {name}: {ty}")),
                _ => body.push(format!("    mut {name}: {ty} = {}", writer.rules[kind][0])),
            }
            writer.variables.push((kind.to_owned(), name));
        }
        body.extend(writer.block(3));
        let (params, body) = (params.join(", "), body.join("\n"));
        format!(
            "\nasync def case_{seed}({params}) -> Result[int, str]:\n{body}\n    return Ok(0)\n"
        )
    }

    fn block(&mut self, depth: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for _ in 0..self.random.usize(1..=depth + 1) {
            let statement = self.rule("statement", depth);
            let outer = self.variables.len();
            for line in statement.split("; ") {
                match line.strip_suffix("...") {
                    Some(indent) => lines
                        .extend(self.block(depth - 1).iter().map(|line| format!("{indent}{line}"))),
                    None => lines.extend(self.expand(line, 2).split("; ").map(str::to_owned)),
                }
                // A `with` opens no scope, so its names stay.
                if line.ends_with("...")
                    && !statement.starts_with("async with")
                    && !statement.starts_with("with")
                {
                    self.variables.truncate(outer);
                }
            }
        }
        lines.iter().map(|line| format!("    {line}")).collect()
    }

    fn rule(&mut self, kind: &str, depth: usize) -> &'static str {
        let rules = &self.rules[kind];
        rules[if depth == 0 { 0 } else { self.random.usize(..rules.len()) }]
    }

    /// One of the latest variables of this kind, so that uses meet.
    fn variable(&mut self, kind: &str) -> Option<String> {
        let latest =
            Vec::from_iter(self.variables.iter().rev().filter(|(own, _)| own == kind).take(2));
        self.random.choice(latest).map(|(_, name)| name.clone())
    }

    fn expand(&mut self, mut template: &str, depth: usize) -> String {
        let (mut text, mut declared) = (String::new(), Vec::new());
        while let Some(start) = template.find(['<', '@', '+']) {
            let (sigil, rest) = template[start..].split_at(1);
            let (kind, after) =
                rest.split_at(rest.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(rest.len()));
            text += &template[..start];
            template = after;
            text += &match sigil {
                _ if kind.is_empty() => sigil.to_owned(),
                "@" => self.variable(kind).expect("every function has one"),
                "+" => {
                    self.declared += 1;
                    declared.push((kind.to_owned(), format!("{kind}_{}", self.declared)));
                    format!("{kind}_{}", self.declared)
                }
                _ => {
                    template = &after[1..];
                    let rule = self.rule(kind, depth);
                    let variable = self.variable(kind).filter(|_| self.random.u8(..5) < 2);
                    variable.unwrap_or_else(|| self.expand(rule, depth.saturating_sub(1)))
                }
            };
        }
        self.variables.append(&mut declared);
        text + template
    }
}

fn is_accepted(function: &str) -> bool {
    let parsed = Modules::from_text("case.incn", &format!("{PRELUDE}{function}"));
    let mut modules = parsed.unwrap_or_else(|errors| panic!("{function}\n{errors:#?}"));
    let refusals = check(&mut modules).err().unwrap_or_default();
    assert!(
        refusals.iter().all(|found| REFUSALS.contains(&found.code)),
        "{function}\n{refusals:#?}"
    );
    refusals.is_empty()
}

#[test]
fn whatever_the_ownership_rules_accept_compiles() {
    let functions = Vec::from_iter((0..250 * crate::effort()).map(Writer::function));
    let accepted = Vec::from_iter(
        functions.iter().map(String::as_str).filter(|function| is_accepted(function)),
    );
    assert!(
        accepted.len() > functions.len() / 4 && accepted.len() < functions.len(),
        "{} accepted",
        accepted.len()
    );

    let path = format!("{}/ownership.incn", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, PRELUDE.to_owned() + &accepted.concat()).unwrap();
    let ran = finish(chaski().args(["run", &path]));
    assert_eq!(ran.status, Some(0), "{path}\n{}", ran.stderr);
}
