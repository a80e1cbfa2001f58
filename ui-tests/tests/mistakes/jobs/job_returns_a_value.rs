use batch_runtime::prelude::*;

#[job]
fn import(_job: &Job) -> Result<u64> {
    Ok(7)
}

fn main() {}
