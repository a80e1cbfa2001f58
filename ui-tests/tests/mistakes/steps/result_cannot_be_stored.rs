use batch_runtime::prelude::*;

#[step]
fn open() -> Result<std::fs::File> {
    Ok(std::fs::File::open("clients.csv")?)
}

fn main() {}
