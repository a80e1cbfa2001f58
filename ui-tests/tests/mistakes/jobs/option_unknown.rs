use batch_runtime::prelude::*;

#[job(repeat)]
fn import(_job: &Job, #[param(defualt = "clients.csv")] _file: PathBuf) -> Result {
    Ok(())
}

fn main() {}
