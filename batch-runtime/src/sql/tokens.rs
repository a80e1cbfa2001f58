//! SQL as words and signs, for the little that the runtime needs to know of a statement.

use std::ops::Range;

use crate::db::{Dialect, placeholders};

/// The spans of all but blanks and comments.
fn spans(sql: &str, dialect: Dialect) -> impl Iterator<Item = Range<usize>> {
    let mysql = dialect == Dialect::MySql;
    let token_at =
        move |at| (at < sql.len()).then(|| at..placeholders::token_end(sql.as_bytes(), at, mysql));
    std::iter::successors(token_at(0), move |token| token_at(token.end)).filter(move |span| {
        match &sql.as_bytes()[span.clone()] {
            [b'-', b'-', ..] | [b'/', b'*', ..] => false,
            [b'#', ..] => !mysql,
            token => !token.trim_ascii().is_empty(),
        }
    })
}

pub(super) fn tokens(sql: &str, dialect: Dialect) -> Vec<&str> {
    spans(sql, dialect).map(|span| &sql[span]).collect()
}

/// Without a closing semicolon or comment, so that more SQL can follow it.
pub(super) fn bare(sql: &str, dialect: Dialect) -> &str {
    let last = spans(sql, dialect)
        .filter(|span| &sql[span.clone()] != ";")
        .last();
    &sql[..last.map_or(0, |span| span.end)]
}

pub(super) fn unquoted(name: &str) -> &str {
    name.trim_matches(['"', '`'])
}
