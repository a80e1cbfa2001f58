use batch_runtime::prelude::*;

use crate::bean_validating::valid_clients;
use crate::model::Client;
use crate::validating::unique_clients;

/// Steps are plain functions, so composing two is calling them.
#[step(chunk = 1, invalid = filter)]
fn valid_unique_clients<'a>(
    client: Client<'a>,
    #[state] emails: &mut Seen,
) -> Result<Option<Client<'a>>> {
    Ok(unique_clients(valid_clients(client)?, emails))
}

/// Prints the clients of a file that are valid and whose email is new.
#[job(repeatable)]
pub fn composite_job(
    job: &Job,
    /// A delimited file of clients.
    #[param(default = "files/input/clients-composite.txt")]
    input: PathBuf,
) -> Result {
    valid_unique_clients::run(job, from_file(input).delimited(), stdout().labelled())?;
    Ok(())
}
