use batch_runtime::prelude::*;

#[fixed_length(name = 0..10, age = 8..12, born = 12..22)]
struct Client {
    #[field(trimm = false)]
    name: String,
    #[field(implied = 2)]
    age: u8,
    #[field(format = "yyyy-MM-dd")]
    born: Date,
}

#[step(chunk = 10)]
fn age(client: Client) -> u8 {
    client.age
}

fn _the_struct_still_works(job: &Job) -> Result {
    age::run(job, from_file("clients.txt").fixed_length(), discard())?;
    Ok(())
}

fn main() {}
