//! The names that an expression can see.

use std::collections::HashSet;

use sqlparser::ast::Ident;

use super::Column;
use super::column::Shape;
use super::tokens::{listed, same};
use crate::suggest::{self, closest};

const PSEUDO_COLUMNS: &str = "rowid oid _rowid_ _rowid ctid xmin xmax cmin cmax tableoid";

/// Variables, functions called without parentheses, and keywords that the parser takes for names.
const BUILT_IN_WORDS: &str = "@* default user session_user system_user current_user current_role \
    current_schema current_catalog current_date current_time current_timestamp localtime \
    localtimestamp utc_date utc_time utc_timestamp";

#[derive(Clone, Default)]
pub(super) struct Relation {
    /// The alias, or else the table's name. `None` may be anything.
    pub name: Option<String>,
    /// The table behind an alias, for messages.
    pub table: Option<String>,
    pub shape: Shape,
    /// Columns that only a qualified name reaches, such as the two sides of `using`.
    pub hidden: Vec<String>,
}

impl Relation {
    pub fn new(name: &str, shape: Shape) -> Self {
        Self {
            name: Some(name.to_owned()),
            shape,
            ..Self::default()
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.as_ref().is_some_and(|own| same(own, name))
    }

    pub fn visible(&self) -> impl Iterator<Item = &Column> {
        self.shape
            .columns
            .iter()
            .filter(|column| !self.hidden.iter().any(|name| column.is(name)))
    }

    pub fn column(&self, name: &str) -> Result<Column, String> {
        match self.shape.column(name) {
            Some(column) => Ok(column.clone()),
            None if !self.shape.complete || is_implicit(name) => Ok(Column::default()),
            None => Err(unknown_column(name, &[self])),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Scope<'a> {
    pub parent: Option<&'a Scope<'a>>,
    pub common_tables: Vec<Relation>,
    pub relations: Vec<Relation>,
    /// Names of result columns, which count when no table has the name.
    pub aliases: Vec<String>,
    /// In `order by` and its like, a result column wins over the tables' columns.
    pub prefers_aliases: bool,
    /// An aggregate here sees at least one row.
    pub is_grouped: bool,
    /// A filter may rule out nulls in ways that aren't followed, as `a > 0 or b > 0` does.
    pub is_filtered: bool,
}

impl<'a> Scope<'a> {
    pub fn inside(parent: &'a Self) -> Self {
        Self {
            parent: Some(parent),
            ..Self::default()
        }
    }

    fn levels(&self) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    fn all_relations(&self) -> impl Iterator<Item = &Relation> {
        self.levels().flat_map(|scope| &scope.relations)
    }

    pub fn common_table(&self, name: &str) -> Option<&Relation> {
        self.levels()
            .flat_map(|scope| &scope.common_tables)
            .find(|table| table.is(name))
    }

    /// `None` if the name may stand for something that isn't followed.
    pub fn relation(&self, name: &str) -> Result<Option<&Relation>, String> {
        let found = self.all_relations().find(|relation| relation.is(name));
        if found.is_some()
            || listed("old new @*", name)
            || self.all_relations().any(|relation| relation.name.is_none())
        {
            return Ok(found);
        }
        let aliased = self.all_relations().find(|relation| {
            relation
                .table
                .as_ref()
                .is_some_and(|table| same(table, name))
        });
        let names = self
            .all_relations()
            .filter_map(|relation| relation.name.as_deref());
        Err(
            match aliased
                .and_then(|relation| relation.name.as_deref())
                .or_else(|| closest(name, names))
            {
                Some(other) => format!("no table here goes by `{name}`; did you mean `{other}`?"),
                None => format!(
                    "no table here goes by `{name}`; join that table, or use a name from the `from` clause"
                ),
            },
        )
    }

    pub fn resolve(&self, path: &[Ident]) -> Result<Column, String> {
        match path {
            [name] => self.unqualified(name),
            [.., table, name] => {
                let Some(nearest) = self.relation(&table.value)? else {
                    return Ok(Column::default());
                };
                // Tables of two schemas, or of two levels, may share a name.
                let mut namesakes = self
                    .all_relations()
                    .filter(|relation| relation.is(&table.value));
                let found = namesakes.find_map(|relation| relation.column(&name.value).ok());
                found.map_or_else(|| nearest.column(&name.value), Ok)
            }
            [] => Ok(Column::default()),
        }
    }

    fn unqualified(&self, ident: &Ident) -> Result<Column, String> {
        let name = ident.value.as_str();
        for scope in self.levels() {
            let is_alias = scope.aliases.iter().any(|alias| same(alias, name));
            let mut owners = scope.relations.iter().filter_map(|relation| {
                Some((relation, relation.visible().find(|column| column.is(name))?))
            });
            match (owners.next(), owners.next()) {
                (Some((_, column)), None) => return Ok(column.clone()),
                (Some((first, _)), Some((second, _))) if !(is_alias && scope.prefers_aliases) => {
                    return Err(ambiguous(name, [first, second]));
                }
                _ if is_alias
                    || scope
                        .relations
                        .iter()
                        .any(|relation| !relation.shape.complete) =>
                {
                    return Ok(Column::default());
                }
                _ => {}
            }
        }
        let is_text = ident.quote_style == Some('"');
        let is_whole_row = self.all_relations().any(|relation| relation.is(name));
        if is_text || is_whole_row || is_implicit(name) || listed(BUILT_IN_WORDS, name) {
            return Ok(Column::default());
        }
        Err(unknown_column(
            name,
            &self.all_relations().collect::<Vec<_>>(),
        ))
    }
}

/// A column that every table has, or one that is named after the text of its expression.
fn is_implicit(name: &str) -> bool {
    listed(PSEUDO_COLUMNS, name) || name.contains('(')
}

fn ambiguous(name: &str, owners: [&Relation; 2]) -> String {
    match owners.map(|owner| owner.name.as_deref().unwrap_or_default()) {
        ["", other] | [other, ""] => {
            format!("column `{name}` is in more than one table; say which, as in `{other}.{name}`")
        }
        [first, second] => format!(
            "column `{name}` is in both `{first}` and `{second}`; write `{first}.{name}` or `{second}.{name}`"
        ),
    }
}

fn unknown_column(name: &str, relations: &[&Relation]) -> String {
    let tables = relations
        .iter()
        .filter_map(|relation| relation.table.as_deref().or(relation.name.as_deref()));
    let columns = || {
        relations
            .iter()
            .flat_map(|relation| &relation.shape.columns)
            .map(|column| column.name.as_str())
    };
    let place = match list(tables, "or") {
        tables if tables.is_empty() => String::new(),
        tables => format!(" in {tables}"),
    };
    let remedy = match closest(name, columns()) {
        Some(other) => format!("did you mean `{other}`?"),
        None if relations.is_empty() => format!(
            "write `'{name}'` for text or `:{name}` for a placeholder, or read it `from` a table"
        ),
        None => format!("the columns are {}", list(columns(), "and")),
    };
    format!("there is no column `{name}`{place}; {remedy}")
}

/// Each distinct name, as in a sentence.
pub(super) fn list<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    let mut seen = HashSet::from([""]);
    let distinct: Vec<_> = names.into_iter().filter(|name| seen.insert(name)).collect();
    suggest::listed(&distinct, conjunction)
}
