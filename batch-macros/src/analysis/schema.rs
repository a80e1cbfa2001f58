//! The tables of a schema, by name.

use std::path::PathBuf;

use super::Table;
use super::tokens::{listed, same};
use crate::suggest::closest;

/// Tables that no schema file declares: the databases' own, and temporary ones named as such.
const UNDECLARED_TABLES: &str = "pg_* sqlite_* pragma_* dual dbstat json_each json_tree \
    generate_series spatial_ref_sys geometry_columns geography_columns seq_* *_seq \
    _sqlx_migrations __diesel_schema_migrations *_schema_history temp_* tmp_*";

#[derive(Default)]
pub(crate) struct Schema {
    pub(super) files: Vec<PathBuf>,
    pub(super) entries: Vec<Entry>,
    /// PostgreSQL's domains, which may bring a default or a `not null` of their own.
    pub(super) domains: Vec<String>,
    /// Some statement creates tables whose names are computed.
    pub(super) open_ended: bool,
}

pub(super) struct Entry {
    pub name: TableName,
    /// `None` if the definition couldn't be followed.
    pub table: Option<Table>,
}

#[derive(Default)]
pub(super) struct TableName {
    /// Empty for the default namespace.
    pub namespace: String,
    pub bare: String,
}

impl TableName {
    pub fn new(parts: &[&str]) -> Self {
        let mut parts = parts.iter().rev().map(|part| (*part).to_owned());
        Self {
            bare: parts.next().unwrap_or_default(),
            namespace: parts
                .next()
                .filter(|part| !listed("public main", part))
                .unwrap_or_default(),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        same(&self.bare, &other.bare) && same(&self.namespace, &other.namespace)
    }
}

impl Schema {
    /// Absolute paths of every file it came from, Cargo.toml included.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// An error if the table surely doesn't exist, and `None` if it may but isn't known in full.
    pub(crate) fn table(&self, name: &str) -> Result<Option<&Table>, String> {
        let parts: Vec<_> = name
            .split('.')
            .map(|part| part.trim_matches(['"', '`', '[', ']']))
            .collect();
        self.find(&TableName::new(&parts))
    }

    pub(super) fn find(&self, name: &TableName) -> Result<Option<&Table>, String> {
        if let Some(index) = self.position(name) {
            return Ok(self.entries[index].table.as_ref());
        }
        let TableName { namespace, bare } = name;
        let known = || self.entries.iter().map(|entry| entry.name.bare.as_str());
        if self.open_ended
            || !namespace.is_empty()
            || listed(UNDECLARED_TABLES, bare)
            || known().any(|other| same(other, bare))
        {
            return Ok(None);
        }
        Err(match closest(bare, known()) {
            Some(other) => format!("the schema has no table `{bare}`; did you mean `{other}`?"),
            None => format!(
                "the schema has no table `{bare}`; correct the name, or add its `create table` to the schema"
            ),
        })
    }

    /// A bare name also finds the only table of that name, since the search path isn't known.
    pub(super) fn position(&self, name: &TableName) -> Option<usize> {
        let mut matches = self.entries.iter().enumerate().filter(|(_, entry)| {
            entry.name.is(name) || name.namespace.is_empty() && same(&entry.name.bare, &name.bare)
        });
        let (index, _) = matches.next()?;
        matches.next().is_none().then_some(index)
    }
}
