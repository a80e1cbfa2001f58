//! What is known about a column, and about the columns of a result.

use sqlparser::ast::DataType;

use super::tokens::{listed, same};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Class {
    #[default]
    Unknown,
    Text,
    Integer,
    Decimal,
    Float,
    Bool,
    Date,
    Time,
    DateTime,
}

pub(super) const SERIAL_TYPES: &str = "serial smallserial bigserial serial2 serial4 serial8";

const TYPES: [(Class, &str); 9] = [
    (
        Class::Text,
        "text tinytext mediumtext longtext char character varchar nchar nvarchar clob citext",
    ),
    (
        Class::Integer,
        "int integer tinyint smallint mediumint bigint int2 int4 int8 signed unsigned",
    ),
    (Class::Integer, SERIAL_TYPES),
    (Class::Decimal, "decimal dec numeric decimal_text"),
    (Class::Float, "real float float4 float8 double"),
    (Class::Bool, "bool boolean"),
    (Class::Date, "date"),
    (Class::Time, "time timetz"),
    (Class::DateTime, "datetime timestamp timestamptz"),
];

impl Class {
    pub(super) fn of(data_type: &DataType) -> Self {
        // MySQL's `tinyint(1)` serves both as a boolean and as a number.
        if matches!(data_type, DataType::Array(_) | DataType::TinyInt(Some(1))) {
            return Self::Unknown;
        }
        let text = data_type.to_string();
        let name = text.split([' ', '(']).next().unwrap_or_default();
        let found = TYPES.iter().find(|(_, names)| listed(names, name));
        found.map_or(Self::Unknown, |(class, _)| *class)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    /// As written in the SQL, without quotes: compare it ignoring case.
    pub name: String,
    pub class: Class,
    /// True only when it surely can be null.
    pub nullable: bool,
    /// An insert must give it.
    pub required: bool,
    /// Nullable only because of an outer join.
    pub outer: bool,
}

impl Column {
    pub(super) fn unknown(name: &str) -> Self {
        Self::default().named(name)
    }

    /// A value that is null if any of `parts` is, and has their class if they agree.
    pub(super) fn combining(parts: &[Self]) -> Self {
        let class = parts.first().map_or(Class::Unknown, |first| first.class);
        let agree = parts.iter().all(|part| part.class == class);
        let nullable = parts.iter().any(|part| part.nullable);
        Self {
            class: if agree { class } else { Class::Unknown },
            nullable,
            outer: nullable && parts.iter().all(|part| part.outer || !part.nullable),
            ..Self::default()
        }
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..self
        }
    }

    pub(super) fn of_class(self, class: Class) -> Self {
        Self { class, ..self }
    }

    pub(super) fn with_nullable(mut self, nullable: bool) -> Self {
        self.set_nullable(nullable);
        self
    }

    pub(super) fn set_nullable(&mut self, nullable: bool) {
        (self.nullable, self.outer) = (nullable, false);
    }

    pub(super) fn is(&self, name: &str) -> bool {
        same(&self.name, name)
    }
}

/// The columns of a table or result. The default is one that nothing is known about.
#[derive(Clone, Default)]
pub(super) struct Shape {
    pub columns: Vec<Column>,
    pub complete: bool,
}

impl Shape {
    pub fn of(columns: Vec<Column>) -> Self {
        Self {
            columns,
            complete: true,
        }
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.is(name))
    }

    /// Applies a list of names such as the one in `as totals (id, amount)`.
    pub fn renamed<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<_> = names.into_iter().collect();
        if !self.complete && !names.is_empty() {
            self.columns = vec![Column::default(); names.len()];
        }
        for (column, name) in self.columns.iter_mut().zip(names) {
            name.clone_into(&mut column.name);
        }
        self
    }
}
