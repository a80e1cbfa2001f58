use batch_runtime::prelude::*;

#[job]
fn import(_job: &Job, _files: Vec<PathBuf>) -> Result {
    Ok(())
}

fn main() {}
