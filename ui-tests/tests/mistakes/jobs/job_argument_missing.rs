use batch_runtime::prelude::*;

#[job]
fn import(_file: PathBuf) -> Result {
    Ok(())
}

fn main() {}
