//! What other people's work relies on, as snapshots: the JSON of commands, the messages of plugins and hooks, and the
//! homes that earlier versions wrote. A line that is added to a snapshot breaks no promise; one that changes does.

mod homes;
mod hooks;
mod plugins;
mod shape;
mod tour;
mod visitor;

use regex::Regex;
use reins_testkit::Lab;

use self::visitor::Visitor;

#[test]
fn the_json_of_commands() {
    let mut visitor = Visitor::new(Lab::new(&["reins"]).unwrap());
    let mut check = |name: &str, part: fn(&mut Visitor)| {
        part(&mut visitor);
        insta::assert_snapshot!(name, visitor.take_shapes());
    };
    check("setting_up", tour::set_up);
    check("working", tour::work);
    check("reading", tour::read);
    check("tidying", tour::tidy);
    check("errors", tour::err);
}

/// Without what differs from run to run.
fn steady(lab: &Lab, text: &str) -> String {
    let text = text.replace(lab.root.to_str().unwrap(), "LAB");
    let patterns = [
        (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "ID"),
        (r"\b\d{13}\b", "TIME"),
        (r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT", "DATE"),
        (r"127\.0\.0\.1:\d+", "127.0.0.1:PORT"),
    ];
    patterns.iter().fold(text, |text, (pattern, name)| Regex::new(pattern).unwrap().replace_all(&text, *name).into())
}
