mod files;
mod leniency;
mod mistakes;
mod results;
mod schemas;

use super::{Column, Schema, analyse};

fn schema_of(script: &str) -> Schema {
    let mut schema = Schema::default();
    schema.run(script).unwrap();
    schema
}

fn sample() -> Schema {
    schema_of(include_str!("schema.sql"))
}

/// Marks a column `?` if nullable, `^` if only through an outer join, and `!` if `with_required`.
fn summary(columns: &[Column], with_required: bool) -> String {
    let one = |column: &Column| {
        let mark = match (column.nullable, column.outer) {
            (true, true) => "^",
            (true, false) => "?",
            _ if with_required && column.required => "!",
            _ => "",
        };
        format!("{}:{:?}{mark}", column.name, column.class)
    };
    columns.iter().map(one).collect::<Vec<_>>().join(" ")
}

fn mistakes(sql: &str) -> Vec<String> {
    analyse(sql, Some(&sample())).err().unwrap_or_default()
}
