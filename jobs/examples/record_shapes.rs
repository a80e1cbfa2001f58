//! Copies records of other shapes than the sample jobs have, for the benchmark to time.

use batch_runtime::prelude::*;

/// Ten clients to a record.
#[delimited]
struct Wide<'a> {
    name_0: &'a str,
    nickname_0: &'a str,
    age_0: i32,
    email_0: &'a str,
    salary_0: Decimal,
    name_1: &'a str,
    nickname_1: &'a str,
    age_1: i32,
    email_1: &'a str,
    salary_1: Decimal,
    name_2: &'a str,
    nickname_2: &'a str,
    age_2: i32,
    email_2: &'a str,
    salary_2: Decimal,
    name_3: &'a str,
    nickname_3: &'a str,
    age_3: i32,
    email_3: &'a str,
    salary_3: Decimal,
    name_4: &'a str,
    nickname_4: &'a str,
    age_4: i32,
    email_4: &'a str,
    salary_4: Decimal,
    name_5: &'a str,
    nickname_5: &'a str,
    age_5: i32,
    email_5: &'a str,
    salary_5: Decimal,
    name_6: &'a str,
    nickname_6: &'a str,
    age_6: i32,
    email_6: &'a str,
    salary_6: Decimal,
    name_7: &'a str,
    nickname_7: &'a str,
    age_7: i32,
    email_7: &'a str,
    salary_7: Decimal,
    name_8: &'a str,
    nickname_8: &'a str,
    age_8: i32,
    email_8: &'a str,
    salary_8: Decimal,
    name_9: &'a str,
    nickname_9: &'a str,
    age_9: i32,
    email_9: &'a str,
    salary_9: Decimal,
}

#[delimited]
struct Owned {
    name: String,
    nickname: String,
    age: i32,
    email: String,
    salary: Decimal,
}

#[delimited]
struct Dated {
    id: i64,
    born: Date,
    hired: Date,
    punched: DateTime,
}

#[step(chunk = 1, threads = auto)]
fn copy_wide(record: Wide<'_>) -> Wide<'_> {
    record
}

#[step(chunk = 1, threads = auto)]
fn copy_owned(record: Owned) -> Owned {
    record
}

#[step(chunk = 1, threads = auto)]
fn copy_dated(record: Dated) -> Dated {
    record
}

#[derive(Field)]
enum Shape {
    Wide,
    Owned,
    Dated,
}

/// Copies a delimited file, separating its fields by semicolons.
#[job(repeatable)]
fn copy_job(job: &Job, shape: Shape, input: PathBuf, output: PathBuf) -> Result {
    let source = from_file(input).delimited();
    let sink = to_file(output).delimited().separator(';');
    match shape {
        Shape::Wide => copy_wide::run(job, source, sink)?,
        Shape::Owned => copy_owned::run(job, source, sink)?,
        Shape::Dated => copy_dated::run(job, source, sink)?,
    };
    Ok(())
}

fn main() -> std::process::ExitCode {
    batch_runtime::main()
}
