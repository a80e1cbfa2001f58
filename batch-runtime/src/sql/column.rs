//! What a column holds, as far as the name of its type tells.

use crate::db::Dialect;
use crate::error::{Error, Result};
use crate::field::Kind;
use crate::record::FieldSpec;

#[derive(Debug, Clone)]
pub(super) struct ColumnType {
    /// As the database spells it, in lower case.
    pub name: String,
    /// None for a type that only the database understands, such as `uuid`.
    pub kind: Option<Kind>,
    pub limit: Limit,
    /// Whether it keeps a number with decimals as a float.
    is_inexact: bool,
}

/// What a column can keep of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Limit {
    None,
    Characters(usize),
    Digits {
        whole: u32,
        places: u32,
    },
    /// Only MySQL has integers beyond `i64`.
    Integer {
        may_be_wide: bool,
    },
    Flag,
    Day,
    /// So many decimals of a second.
    Seconds(u32),
    /// SQLite turns text that looks like a number into one, in a type whose name it doesn't know.
    NumericAffinity,
}

impl ColumnType {
    pub fn parse(dialect: Dialect, name: &str) -> Self {
        let name = name.trim().to_lowercase();
        let kind = kind_of(dialect, &name);
        let is_sqlite = dialect == Dialect::Sqlite;
        let is_numeric = is_sqlite && has_numeric_affinity(&name);
        let limit = match (kind, &arguments(&name)[..]) {
            (Some(Kind::Text), &[length]) => Limit::Characters(length as usize),
            (Some(Kind::Decimal), &[digits]) => Limit::Digits {
                whole: digits,
                places: 0,
            },
            (Some(Kind::Decimal), &[digits, places]) => Limit::Digits {
                whole: digits.saturating_sub(places),
                places,
            },
            (Some(Kind::Integer), _) => Limit::Integer {
                may_be_wide: dialect == Dialect::MySql,
            },
            (Some(Kind::Bool), _) => Limit::Flag,
            (Some(Kind::Date), _) => Limit::Day,
            (Some(kind), &[places]) if kind.is_temporal() => Limit::Seconds(places),
            (Some(kind), _) if kind.is_temporal() => match dialect {
                Dialect::Sqlite => Limit::None,
                Dialect::Postgres => Limit::Seconds(6),
                Dialect::MySql => Limit::Seconds(0),
            },
            (None, _) if is_numeric => Limit::NumericAffinity,
            _ => Limit::None,
        };
        Self {
            is_inexact: is_numeric || kind == Some(Kind::Float),
            name,
            kind,
            limit,
        }
    }

    /// Refuses a field that plainly can't come from this column.
    pub fn check_reading(&self, column: &str, field: &FieldSpec) -> Result {
        self.check_kind(column, field)?;
        if self.name == "timestamptz" && matches!(field.kind, Kind::Date | Kind::DateTime) {
            return Err(self.mismatch(column, field, "; make the field a `Timestamp`"));
        }
        Ok(())
    }

    /// Refuses a field that plainly can't go into this column.
    pub fn check_writing(&self, dialect: Dialect, column: &str, field: &FieldSpec) -> Result {
        self.check_kind(column, field)?;
        if field.kind == Kind::Decimal && self.is_inexact {
            let exact = if dialect == Dialect::Sqlite {
                "decimal_text"
            } else {
                "decimal"
            };
            let advice = format!(
                ", which would keep it as a float; declare the column with a type such as `{exact}(12,2)`"
            );
            return Err(self.mismatch(column, field, &advice));
        }
        Ok(())
    }

    fn check_kind(&self, column: &str, field: &FieldSpec) -> Result {
        match self.kind {
            Some(kind) if field.kind.clashes_with(kind) => Err(self.mismatch(column, field, "")),
            _ => Ok(()),
        }
    }

    fn mismatch(&self, column: &str, field: &FieldSpec, advice: &str) -> Error {
        let (kind, name) = (field.kind.described(), &self.name);
        Error::fatal(format_args!(
            "is {kind}, but column `{column}` is `{name}`{advice}"
        ))
        .in_field(field.name)
    }
}

fn kind_of(dialect: Dialect, name: &str) -> Option<Kind> {
    if name.ends_with("[]") {
        return None;
    }
    Some(match name.split(['(', ' ']).next()? {
        "text" | "varchar" | "char" | "character" | "bpchar" | "nchar" | "nvarchar"
        | "tinytext" | "mediumtext" | "longtext" | "clob" => Kind::Text,
        "int" | "integer" | "tinyint" | "smallint" | "mediumint" | "bigint" | "int2" | "int4"
        | "int8" => Kind::Integer,
        "year" | "bit" if dialect == Dialect::MySql => Kind::Integer,
        "decimal" | "numeric" | "decimal_text" => Kind::Decimal,
        "real" | "float" | "double" | "float4" | "float8" => Kind::Float,
        "bool" | "boolean" => Kind::Bool,
        "date" => Kind::Date,
        "time" => Kind::Time,
        "timestamptz" => Kind::Timestamp,
        "datetime" | "timestamp" => Kind::DateTime,
        _ => return None,
    })
}

/// The 12 and the 2 of `decimal(12,2)`; none if any is not a plain number.
fn arguments(name: &str) -> Vec<u32> {
    let list = name.split(['(', ')']).nth(1).unwrap_or_default();
    list.split(',')
        .map(|number| number.trim().parse())
        .collect::<Result<_, _>>()
        .unwrap_or_default()
}

/// By SQLite's rules on the names of types.
fn has_numeric_affinity(name: &str) -> bool {
    let keeps_text = ["char", "clob", "text", "blob"]
        .iter()
        .any(|word| name.contains(word));
    name.contains("int") || !(keeps_text || name.is_empty() || name == "any")
}

/// The column of this name, or else the one whose name differs only in letter case.
pub(super) fn position_of<'a>(
    wanted: &str,
    mut names: impl Iterator<Item = &'a str> + Clone,
) -> Option<usize> {
    let exact = names.clone().position(|name| name == wanted);
    exact.or_else(|| names.position(|name| name.eq_ignore_ascii_case(wanted)))
}
