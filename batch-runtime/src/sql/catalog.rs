//! What the real database says about a table.

use super::column::{ColumnType, position_of};
use super::tokens::unquoted;
use crate::db::{Connection, Dialect};
use crate::error::{Error, Result};
use crate::field::Value;

pub(super) struct Table {
    /// Without its schema.
    pub name: String,
    /// With its schema, if one was named.
    pub quoted: String,
    pub columns: Vec<Column>,
    /// A trigger or a rule may fill in what an insert leaves out.
    pub has_triggers: bool,
    /// Whether PostgreSQL's COPY does to it just what INSERT would.
    pub takes_copy: bool,
    is_transactional: bool,
    names: [(&'static str, Value<'static>); 3],
}

pub(super) struct Column {
    pub name: String,
    pub of_type: ColumnType,
    /// Whether an insert must give it a value.
    pub is_required: bool,
    /// Whether only the database may give it one.
    pub is_generated: bool,
    /// On PostgreSQL, its type without a length or a domain, a cast to which would cut text silently.
    pub unlimited_type: String,
}

/// The first gives `has_triggers`, `takes_copy` and `is_transactional`, or no row for a missing
/// table; the second each column's name, type, `is_required`, `is_generated` and `unlimited_type`.
fn queries(dialect: Dialect) -> [&'static str; 2] {
    match dialect {
        Dialect::Sqlite => [
            "select exists (select 1 from sqlite_schema where type = 'trigger' and tbl_name = :name collate nocase),
                    0, 1
             from pragma_table_xinfo(:name, :schema) limit 1",
            "with c as (select * from pragma_table_xinfo(:name, :schema))
             select name, type,
                    `notnull` and dflt_value is null and hidden = 0
                      and not (pk = 1 and lower(type) = 'integer' and (select max(pk) from c) = 1),
                    hidden > 1, null
             from c order by cid",
        ],
        // With triggers COPY is no faster, and their messages could block it.
        Dialect::Postgres => [
            "select triggers or relhasrules,
                    relkind in ('r', 'p') and not (triggers or relhasrules or relrowsecurity), true
             from pg_class c,
                  lateral (select exists (select from pg_trigger where tgrelid = c.oid and not tgisinternal)) t (triggers)
             where c.oid = to_regclass(:quoted)",
            "with recursive c (number, type, modifier) as (
               select attnum, atttypid, atttypmod from pg_attribute where attrelid = to_regclass(:quoted)
               union all
               select number, typbasetype, typtypmod from c join pg_type t on t.oid = type where typtype = 'd')
             select attname, format_type(type, modifier),
                    (attnotnull or own.typnotnull) and not atthasdef and attidentity = '' and own.typdefault is null,
                    attidentity = 'a' or attgenerated <> '', format_type(type, -1)
             from c join pg_attribute on attrelid = to_regclass(:quoted) and attnum = number
                    join pg_type own on own.oid = atttypid
                    join pg_type base on base.oid = type and base.typtype <> 'd'
             where attnum > 0 and not attisdropped order by attnum",
        ],
        Dialect::MySql => [
            "select t.table_type = 'VIEW' or exists (select 1 from information_schema.triggers
                      where event_object_schema = coalesce(:schema, database()) and event_object_table = :name),
                    0, coalesce(e.transactions, 'YES') = 'YES' and coalesce(e.savepoints, 'YES') = 'YES'
             from information_schema.tables t left join information_schema.engines e on e.engine = t.engine
             where t.table_schema = coalesce(:schema, database()) and t.table_name = :name",
            "select column_name, column_type,
                    is_nullable = 'NO' and column_default is null and data_type <> 'enum'
                      and extra not like '%auto_increment%' and extra not like '%generated%',
                    extra like '%virtual generated%' or extra like '%stored generated%', null
             from information_schema.columns
             where table_schema = coalesce(:schema, database()) and table_name = :name order by ordinal_position",
        ],
    }
}

fn is_set(row: &[Option<String>], at: usize) -> bool {
    matches!(row[at].as_deref(), Some("1" | "t"))
}

impl Table {
    /// `name` may start with a schema.
    pub fn find(connection: &mut Connection, name: &str) -> Result<Option<Self>> {
        let found = Self::find_exactly(connection, name)?;
        // PostgreSQL keeps a name that was written without quotes in lower case.
        if found.is_none()
            && connection.dialect() == Dialect::Postgres
            && name != name.to_ascii_lowercase()
        {
            return Self::find_exactly(connection, &name.to_ascii_lowercase());
        }
        Ok(found)
    }

    fn find_exactly(connection: &mut Connection, name: &str) -> Result<Option<Self>> {
        let dialect = connection.dialect();
        let (schema, name) = match name.split_once('.') {
            Some((schema, name)) => (Some(unquoted(schema)), unquoted(name)),
            None => (None, unquoted(name)),
        };
        let quoted: Vec<_> = schema
            .into_iter()
            .chain([name])
            .map(|part| dialect.quote(part))
            .collect();
        let quoted = quoted.join(".");
        let names = [
            (
                "schema",
                schema.map_or(Value::Null, |schema| schema.to_owned().into()),
            ),
            ("name", name.to_owned().into()),
            ("quoted", quoted.clone().into()),
        ];
        let [about_table, about_columns] = queries(dialect);
        let Some(table) = connection.rows(about_table, &names)?.pop() else {
            return Ok(None);
        };
        let column = |row: &Vec<Option<String>>| Column {
            name: row[0].clone().unwrap_or_default(),
            of_type: ColumnType::parse(dialect, row[1].as_deref().unwrap_or_default()),
            is_required: is_set(row, 2),
            is_generated: is_set(row, 3),
            unlimited_type: row[4].clone().unwrap_or_default(),
        };
        Ok(Some(Self {
            name: name.to_owned(),
            quoted,
            columns: connection
                .rows(about_columns, &names)?
                .iter()
                .map(column)
                .collect(),
            has_triggers: is_set(&table, 0),
            takes_copy: is_set(&table, 1),
            is_transactional: is_set(&table, 2),
            names,
        }))
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        position_of(name, self.column_names()).map(|at| &self.columns[at])
    }

    pub fn check_transactional(&self) -> Result {
        if self.is_transactional {
            return Ok(());
        }
        Err(Error::fatal(format_args!(
            "its storage engine has no transactions, so a failed chunk would stay in it; \
             run `alter table {} engine = InnoDB`",
            self.name
        )))
    }

    /// The columns of each unique index on MySQL. A prefix of a column, or an expression, is none.
    pub fn unique_indexes(&self, connection: &mut Connection) -> Result<Vec<Vec<Option<String>>>> {
        let rows = connection.rows(
            "select index_name, if(sub_part is null, column_name, null) from information_schema.statistics
             where table_schema = coalesce(:schema, database()) and table_name = :name and non_unique = 0
             order by index_name",
            &self.names,
        )?;
        let indexes = rows.chunk_by(|a, b| a[0] == b[0]);
        Ok(indexes
            .map(|index| index.iter().map(|row| row[1].clone()).collect())
            .collect())
    }
}
