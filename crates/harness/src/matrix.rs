//! Writes the tables of `docs/harnesses/README.md` from the catalog, and fails when they have drifted.

use std::fs;
use std::path::Path;

use reins_protocol::{Access, BridgeRoute, Capabilities, InstructionRoute, Proof};

use crate::catalog::{self, Harness, Vendor};

const BEGIN: &str = "<!-- Generated from the catalog, down to the next such comment. -->\n";
const END: &str = "<!-- End of what is generated. -->\n";
const ABILITIES: [&str; 13] = [
    "images",
    "steer",
    "plan mode",
    "questions",
    "subagents",
    "live output",
    "compaction",
    "resume",
    "rewind",
    "tokens",
    "cost",
    "own terminal",
    "accounts",
];

fn abilities(row: &Harness, vendor: &Vendor) -> [bool; ABILITIES.len()] {
    // Taken apart, so that a new capability does not compile until it has a column.
    let Capabilities {
        access: _,
        hazard: _,
        bridge: _,
        instructions: _,
        tool_wait: _,
        images,
        steer,
        plan_mode,
        questions,
        subagents,
        live_output,
        compaction,
        resume,
        rewind,
        tokens,
        cost,
    } = row.capabilities;
    let (terminal, accounts) = (vendor.interactive.is_some(), vendor.home_variable.is_some());
    [
        images,
        steer,
        plan_mode,
        questions,
        subagents,
        live_output,
        compaction,
        resume,
        rewind,
        tokens,
        cost,
        terminal,
        accounts,
    ]
}

/// Its own page, or else the one that gives it a heading or a row of a table.
fn page_of(row: &Harness, folder: &Path) -> String {
    if row.is_own() {
        return "../agent/README.md".to_owned();
    }
    let mut pages: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    pages.retain(|page| page != "README.md");
    pages.sort();
    let naming = |start: char| {
        let names_it = |line: &str| line.starts_with(start) && line.contains(&row.name);
        pages.iter().find(|page| fs::read_to_string(folder.join(page)).unwrap().lines().any(names_it))
    };
    let own = pages.iter().find(|page| **page == format!("{}.md", row.id));
    own.or_else(|| naming('#')).or_else(|| naming('|')).map_or("acp.md", String::as_str).to_owned()
}

fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}", head.join(" | "), " --- |".repeat(head.len()))
}

fn tables(folder: &Path) -> String {
    let catalog = catalog::to_read();
    let rows = || catalog.iter().map(|row| (row, row.vendor.as_ref().unwrap()));
    let overview = rows().map(|(row, vendor)| {
        let (proof, version) = match &vendor.proof {
            Proof::Real { version } => ("the real program", version.as_str()),
            Proof::Handshake { version } => ("the real handshake, then a fake", version.as_str()),
            Proof::Documents => ("a fake", "none"),
            Proof::BuiltIn => ("itself, on each of its protocols", "built in"),
        };
        let access = match row.capabilities.access.as_slice() {
            levels if levels == Access::ALL => "all".to_owned(),
            levels => levels.iter().map(|level| format!("`{}`", level.name())).collect::<Vec<_>>().join(", "),
        };
        let link = format!("[{}]({})", row.name, page_of(row, folder));
        vec![link, format!("`{}`", row.id), proof.to_owned(), version.to_owned(), access]
    });
    let hazards: String = rows()
        .filter_map(|(row, _)| Some(format!("- **{}** {}.\n", row.name, row.capabilities.hazard?.describe())))
        .collect();
    let matrix = rows().map(|(row, vendor)| {
        let marks = abilities(row, vendor).map(|has| if has { "✓" } else { "–" }.to_owned());
        let bridge = match row.capabilities.bridge {
            BridgeRoute::Mcp => "MCP",
            BridgeRoute::Extension => "extension",
            BridgeRoute::InProcess => "in process",
            BridgeRoute::Shell => "shell",
        };
        let servers = if row.is_own() { "direct" } else { "relayed" };
        let instructions = match row.capabilities.instructions {
            InstructionRoute::SystemPrompt => "system prompt",
            InstructionRoute::FirstPrompt => "first prompt",
        };
        [row.name.clone()].into_iter().chain(marks).chain([bridge, servers, instructions].map(str::to_owned)).collect()
    });
    format!(
        "\n{}\nThese run only with full access:\n\n{hazards}\n## Capabilities\n\n{}\n",
        table(&["harness", "id", "tested with", "real version", "access levels"], overview),
        table(&[&["harness"], &ABILITIES[..], &["bridge", "MCP servers", "instructions"]].concat(), matrix)
    )
}

#[test]
fn the_docs_say_what_the_catalog_says() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/harnesses");
    let path = folder.join("README.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(BEGIN).unwrap();
    let (written, after) = rest.split_once(END).unwrap();
    let wanted = tables(&folder);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, format!("{before}{BEGIN}{wanted}{END}{after}")).unwrap();
    }
    let diff = similar::TextDiff::from_lines(written, wanted.as_str()).unified_diff().to_string();
    assert!(written == wanted, "{diff}\nTo update the page: UPDATE_DOCS=1 cargo test -p reins-harness matrix");
}
