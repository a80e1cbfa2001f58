use batch_runtime::prelude::*;

#[step(chunk = 10)]
fn double(number: u32) -> u32 {
    number * 2
}

fn run(job: &Job) -> Result {
    double::run(job, iter(1..10), to_file("numbers.txt"))?;
    Ok(())
}

fn main() {}
