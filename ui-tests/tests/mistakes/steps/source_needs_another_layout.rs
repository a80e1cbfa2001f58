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
    copy::run(job, input("clients.txt").fixed_length(), discard())?;
    Ok(())
}

fn main() {}
