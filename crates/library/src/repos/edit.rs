//! Changes the map's text in place, so that comments, unknown keys and faulty entries stay as the user wrote them.

use reins_protocol::{EvidenceVia, MappedRepo, ReinsError, RelationKey, RelationState, RepoEvidence, Result};
use reins_workspace::project_file;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::{map, place};

const NEW_FILE: &str = "# Your repositories, and how they are related. You may edit this file; `reins repos check` \
    finds mistakes.\n\n# Folders that discovery leaves out.\nignore = []\n";

pub struct Editor {
    document: DocumentMut,
    before: String,
}

impl Editor {
    pub fn new(text: &str) -> Result<Self> {
        let document: DocumentMut =
            if text.is_empty() { NEW_FILE } else { text }.parse().map_err(ReinsError::internal)?;
        Ok(Self { before: document.to_string(), document })
    }

    pub fn text(&self) -> String {
        self.document.to_string()
    }

    pub fn has_changed(&self) -> bool {
        self.text() != self.before
    }

    pub fn add_repository(&mut self, MappedRepo { name, path, purpose }: &MappedRepo) {
        self.push("repository", Table::from_iter([("name", name), ("path", path), ("purpose", purpose)]));
    }

    pub fn describe(&mut self, index: usize, purpose: &str) {
        self.set("repository", index, "purpose", purpose.into());
    }

    pub fn remove_repository(&mut self, index: usize) {
        self.remove("repository", index);
    }

    pub fn ignore(&mut self, path: &str, ignored: bool) {
        let key = spelling(self.document.as_table(), "ignore");
        if ignored {
            self.document.entry(&key).or_insert_with(|| toml_edit::value(Array::new()));
        }
        let Some(list) = self.document.get_mut(&key).and_then(Item::as_array_mut) else { return };
        list.retain(|known| known.as_str().is_none_or(|known| place::real(known) != place::real(path)));
        if ignored {
            list.push(path);
        }
    }

    pub fn add_relation(&mut self, key: &RelationKey, state: RelationState, evidence: &[RepoEvidence]) {
        let (from, to) = (key.from.as_str(), key.to.as_str());
        let mut table =
            Table::from_iter([("from", from), ("kind", key.kind.name()), ("to", to), ("state", state.name())]);
        table.insert("evidence", toml_edit::value(with_evidence(Array::new(), evidence)));
        self.push("relation", table);
    }

    pub fn decide(&mut self, index: usize, state: RelationState) {
        self.set("relation", index, "state", state.name().into());
    }

    /// `keeps` is asked about each piece that is there, by its `via`.
    pub fn change_evidence(&mut self, index: usize, keeps: impl Fn(Option<EvidenceVia>) -> bool, new: &[RepoEvidence]) {
        let Some(table) = self.tables("relation").and_then(|tables| tables.get_mut(index)) else { return };
        let mut list = match table.get(&spelling(table, "evidence")).cloned().map(Item::into_value) {
            Some(Ok(Value::Array(list))) => list,
            Some(Ok(single)) => Array::from_iter([single]),
            _ => Array::new(),
        };
        list.retain(|piece| {
            let via = piece.as_inline_table().and_then(|piece| piece.get(&spelling(piece, "via"))?.as_str());
            keeps(via.and_then(map::via))
        });
        project_file::set(table, "evidence", Some(with_evidence(list, new).into()));
    }

    pub fn remove_relation(&mut self, index: usize) {
        self.remove("relation", index);
    }

    fn tables(&mut self, name: &str) -> Option<&mut ArrayOfTables> {
        let key = spelling(self.document.as_table(), name);
        let item = self.document.entry(&key).or_insert_with(toml_edit::array);
        if !item.is_array_of_tables() {
            let is_empty = item.as_array().is_some_and(Array::is_empty);
            *item = if is_empty { toml_edit::array() } else { item.clone().into_array_of_tables().ok()?.into() };
        }
        item.as_array_of_tables_mut()
    }

    fn push(&mut self, name: &str, table: Table) {
        if let Some(tables) = self.tables(name) {
            tables.push(table);
        }
    }

    fn set(&mut self, name: &str, index: usize, key: &str, value: Value) {
        if let Some(table) = self.tables(name).and_then(|tables| tables.get_mut(index)) {
            project_file::set(table, key, Some(value));
        }
    }

    /// The comments above it may be about more than it, so they stay.
    fn remove(&mut self, name: &str, index: usize) {
        let above = |table: &Table| table.decor().prefix().and_then(|text| text.as_str()).unwrap_or("\n").to_owned();
        let Some(tables) = self.tables(name) else { return };
        let Some(comments) = tables.get(index).map(above) else { return };
        tables.remove(index);
        if !comments.contains('#') {
            return;
        }
        if let Some(next) = tables.get_mut(index) {
            let joined = comments + &above(next);
            next.decor_mut().set_prefix(joined);
        } else {
            let joined = comments + self.document.trailing().as_str().unwrap_or_default();
            self.document.set_trailing(joined);
        }
    }
}

fn spelling(table: &dyn TableLike, name: &str) -> String {
    table.iter().map(|(key, _)| key).find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

/// Each new piece is on a line of its own.
fn with_evidence(mut list: Array, evidence: &[RepoEvidence]) -> Array {
    for RepoEvidence { file, line, via, text } in evidence {
        let fields: [(_, Value); 4] = [
            ("file", file.into()),
            ("line", i64::from(*line).into()),
            ("via", via.name().into()),
            ("text", text.into()),
        ];
        list.push_formatted(Value::from(InlineTable::from_iter(fields)).decorated("\n  ", ""));
        list.set_trailing_comma(true);
        if !list.trailing().as_str().is_some_and(|trailing| trailing.contains('\n')) {
            list.set_trailing("\n");
        }
    }
    list
}
