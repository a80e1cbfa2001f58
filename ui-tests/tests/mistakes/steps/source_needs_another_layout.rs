use batch_runtime::prelude::*;

#[delimited]
struct Client<'a> {
    name: &'a str,
}

#[step(chunk = 10)]
fn copy(client: Client) -> Client {
    client
}

fn run(job: &Job) -> Result {
    copy::run(job, from_file("clients.txt").fixed_length(), discard())?;
    Ok(())
}

fn main() {}
