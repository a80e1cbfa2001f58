use batch_runtime::prelude::*;

#[step(chunk = 10)]
fn shout(name: String) -> String {
    name.to_uppercase()
}

fn run(job: &Job) -> Result {
    shout::run(job, iter([1.5, 2.5_f64]), discard())?;
    Ok(())
}

fn main() {}
