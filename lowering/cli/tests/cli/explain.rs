//! `chaski explain` tells the truth.

use chaski_cli::explain::{codes, explanation};
use serde_json::Value;

use crate::project::Project;

fn codes_of(program: &str) -> Vec<Value> {
    let checked = Project::new(&[("main.incn", program)]).run("check --format json main.incn");
    assert_eq!(checked.stderr, "");
    checked.stdout.lines().map(|line| line.parse::<Value>().unwrap()["code"].take()).collect()
}

#[test]
fn every_wrong_example_gives_its_code_and_every_fix_is_accepted() {
    let faults: Vec<_> = codes()
        .filter_map(|code| {
            let page = explanation(code).unwrap();
            let (wrong, fixed) = (codes_of(page.wrong), codes_of(page.fixed));
            (wrong != [code] || !fixed.is_empty()).then_some((code, wrong, fixed))
        })
        .collect();
    assert_eq!(faults, []);
}

#[test]
fn every_code_of_the_front_end_has_a_page() {
    let declared = include_str!("../../src/diagnostic.rs").split("&str = \"").skip(1);
    let declared: Vec<_> = declared.map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(declared.contains(&"syntax"));
    let missing: Vec<_> = declared.into_iter().filter(|code| explanation(code).is_none()).collect();
    assert_eq!(missing, [""; 0]);
}
