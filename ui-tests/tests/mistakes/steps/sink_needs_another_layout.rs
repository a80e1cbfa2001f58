use batch_runtime::prelude::*;

#[delimited]
struct Client<'a> {
    name: &'a str,
}

#[step(chunk = 10)]
fn copy(client: Client) -> Option<Client> {
    Some(client)
}

fn run(job: &Job) -> Result {
    copy::run(job, from_file("clients.csv").delimited(), job.db()?.insert())?;
    Ok(())
}

fn main() {}
