use batch_runtime::prelude::*;

#[delimited]
struct Punch {
    #[field(format = "%d/%M/%Y %H:%M")]
    at: DateTime,
}

#[step(chunk = 10)]
fn copy(punch: Punch) -> Punch {
    punch
}

fn run(job: &Job) -> Result {
    copy::run(job, from_file("punches.csv").delimited(), discard())?;
    Ok(())
}

fn main() {}
