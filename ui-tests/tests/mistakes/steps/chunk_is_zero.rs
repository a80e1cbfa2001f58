use batch_runtime::prelude::*;

#[step(chunk = 0)]
fn double(number: u32) -> u32 {
    number * 2
}

fn _its_callers_still_work(job: &Job) -> Result {
    double::run(job, iter(1..10), discard())?;
    Ok(())
}

fn main() {}
