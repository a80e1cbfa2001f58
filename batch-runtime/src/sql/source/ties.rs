//! Whether two different texts can be equal keys, as `a` and `A` or `1.0` and `1.00` can. Breaking
//! such ties costs a sort, so it is left out where the database shows that there are none.

use crate::db::{Connection, Dialect, ResultColumn};
use crate::error::Result;
use crate::field::Kind;
use crate::sql::catalog::Table;
use crate::sql::column::ColumnType;
use crate::sql::tokens::tokens;

pub(super) fn may_tie(
    connection: &mut Connection,
    sql: &str,
    column: &ResultColumn,
    of_type: &ColumnType,
) -> Result<bool> {
    match (connection.dialect(), of_type.kind, of_type.name.as_str()) {
        (Dialect::Sqlite, None | Some(Kind::Text), _) => {
            has_loose_collation(connection, sql, column)
        }
        (Dialect::MySql, None | Some(Kind::Text), name) => {
            Ok(!name.contains("binary") && !is_unique(connection, sql, column)?)
        }
        (Dialect::Postgres, _, "text" | "varchar") => has_any_loose_collation(connection),
        (Dialect::Postgres, None | Some(Kind::Text | Kind::Decimal), name) => Ok(name != "uuid"),
        _ => Ok(false),
    }
}

/// The expression in a form that compares by its bytes.
pub(super) fn bytewise(dialect: Dialect, expression: &str) -> String {
    match dialect {
        Dialect::Sqlite => format!("{expression} collate binary"),
        // Unlike a cast, `concat` gives the text that the position holds, trailing blanks included.
        Dialect::Postgres => format!("concat({expression}) collate \"C\""),
        Dialect::MySql => format!("cast(convert({expression} using utf8mb4) as binary)"),
    }
}

/// On SQLite, a union compares by the collation of its first part: NOCASE and RTRIM each lose a row.
fn has_loose_collation(
    connection: &mut Connection,
    sql: &str,
    column: &ResultColumn,
) -> Result<bool> {
    let name = Dialect::Sqlite.quote(&column.name);
    let probe = format!(
        "select q.{name} from ({sql}) q where 0 union select 'a' union select 'A' union select 'a '"
    );
    Ok(connection.rows(&probe, &[])?.len() < 3)
}

/// PostgreSQL breaks ties in text itself, except under a collation that someone has made not to.
fn has_any_loose_collation(connection: &mut Connection) -> Result<bool> {
    let loose = "select 1 from pg_collation where not collisdeterministic limit 1";
    Ok(!connection.rows(loose, &[])?.is_empty())
}

/// On MySQL, whether it is a table's column with a unique index of its own.
fn is_unique(connection: &mut Connection, sql: &str, column: &ResultColumn) -> Result<bool> {
    // The server reports a subquery's alias as if it were a table.
    let starts_query = |token: &&str| {
        ["select", "with", "table", "values"]
            .iter()
            .any(|word| token.eq_ignore_ascii_case(word))
    };
    let is_plain = tokens(sql, Dialect::MySql)
        .into_iter()
        .filter(starts_query)
        .count()
        == 1;
    let Some((table, name)) = column.origin.as_ref().filter(|_| is_plain) else {
        return Ok(false);
    };
    match Table::find(connection, table)? {
        Some(table) => Ok(table
            .unique_indexes(connection)?
            .contains(&vec![Some(name.clone())])),
        None => Ok(false),
    }
}
