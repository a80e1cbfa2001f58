use batch_runtime::prelude::*;

use crate::model::Client;

/// Keeps a client unless its email has been seen. A client without one repeats nobody's.
#[step(chunk = 1)]
pub fn unique_clients<'a>(client: Client<'a>, #[state] emails: &mut Seen) -> Option<Client<'a>> {
    client
        .email
        .is_none_or(|email| emails.insert(email))
        .then_some(client)
}

/// Prints the clients of a file, leaving out each whose email came before.
#[job(repeatable)]
pub fn validating_job(
    job: &Job,
    /// A delimited file of clients.
    #[param(default = "files/input/clients-validating.txt")]
    input: PathBuf,
) -> Result {
    unique_clients::run(job, from_file(input).delimited(), stdout().labelled())?;
    Ok(())
}
