use batch_runtime::prelude::*;

use crate::model::Client;

#[step(chunk = 1, threads = auto, invalid = filter)]
pub fn valid_clients(client: Client<'_>) -> Result<Client<'_>> {
    client.validate()?;
    Ok(client)
}

/// Prints the clients of a file that keep the rules declared on the struct.
#[job(repeatable)]
pub fn bean_validating_job(
    job: &Job,
    /// A delimited file of clients.
    #[param(default = "files/input/clients-bean-validating.txt")]
    input: PathBuf,
) -> Result {
    valid_clients::run(job, from_file(input).delimited(), stdout().labelled())?;
    Ok(())
}
