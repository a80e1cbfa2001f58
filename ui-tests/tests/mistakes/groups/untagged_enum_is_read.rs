use batch_runtime::prelude::*;

#[delimited]
struct Line {
    text: String,
}

#[classify]
enum Entry {
    Header(Line),
    Detail(Line),
}

#[step(chunk = 10)]
fn copy(entry: Entry) -> Entry {
    entry
}

fn run(job: &Job) -> Result {
    copy::run(job, from_file("entries.csv").delimited(), discard())?;
    Ok(())
}

fn main() {}
