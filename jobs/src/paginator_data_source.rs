use batch_runtime::prelude::*;

use crate::model::{StoredClient, print_stored_clients};

/// Prints the client table by email, a page at a time.
#[job(repeatable)]
pub fn paginator_data_source_job(job: &Job) -> Result {
    let clients = sql!(
        StoredClient,
        "select name, nickname, age, email, salary_range from client"
    );
    print_stored_clients::run(
        job,
        job.db()?.query(clients).page(5000),
        stdout().labelled(),
    )?;
    Ok(())
}
