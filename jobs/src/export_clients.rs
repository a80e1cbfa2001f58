use batch_runtime::prelude::*;

use crate::model::Client;

#[step(chunk = 1000, threads = auto)]
fn export_clients(client: Client<'_>) -> Client<'_> {
    client
}

/// Writes client_import to a file.
#[job(repeatable)]
pub fn export_clients_job(
    job: &Job,
    /// The CSV file to write, with a header row.
    output: PathBuf,
) -> Result {
    let clients = sql!(
        Client,
        "select name, nickname, age, email, salary_range from client_import"
    );
    // The table has no key to resume at, so a restart reads it from the start.
    export_clients::run(
        job,
        job.db()?.scan(clients),
        to_file(output).delimited().header_row(),
    )?;
    Ok(())
}
