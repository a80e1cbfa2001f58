use batch_runtime::db::Dialect;
use batch_runtime::prelude::*;

const SCHEMA: &str = include_str!("../schema.sql");
const SAMPLE_ROWS: &str = include_str!("../sample_rows.sql");

/// Runs each missing table's statements. A table that is there already is left as it is.
#[step]
fn create_missing_tables(#[tx] tx: &mut Tx, dialect: Dialect) -> Result {
    for definition in SCHEMA.split("create table ").skip(1) {
        let table = definition.split(' ').next().unwrap_or_default();
        if !tx.has_table(table)? {
            tx.script(&respelt(&format!("create table {definition}"), dialect))?;
            let insert = format!("insert into {table} ");
            let mut samples = SAMPLE_ROWS
                .split("\n\n")
                .filter(|rows| rows.starts_with(&insert));
            samples.try_for_each(|rows| tx.script(rows))?;
        }
    }
    Ok(())
}

fn respelt(ddl: &str, dialect: Dialect) -> String {
    match dialect {
        // A numeric column would turn money into floats there.
        Dialect::Sqlite => ddl.replace("decimal(", "decimal_text("),
        Dialect::Postgres => ddl.replace("datetime", "timestamp"),
        _ => ddl.replace("\n);", "\n) character set utf8mb4;"),
    }
}

/// Creates the missing tables, and fills the input tables among them with sample rows.
#[job(repeatable)]
pub fn setup_job(job: &Job) -> Result {
    let db = job.db()?;
    create_missing_tables::run(job, &db, db.dialect())
}
