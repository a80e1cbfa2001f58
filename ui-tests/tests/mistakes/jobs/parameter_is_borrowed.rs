use batch_runtime::prelude::*;

#[job]
fn import(_job: &Job, _file: &Path) -> Result {
    Ok(())
}

fn main() {}
