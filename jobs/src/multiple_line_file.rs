use batch_runtime::prelude::*;

use crate::model::{Client, Transaction};

#[group]
struct Statement<'a> {
    #[tag("0")]
    client: Client<'a>,
    #[tag("1")]
    transactions: Vec<Transaction<'a>>,
}

#[step(chunk = 1, threads = auto)]
fn print_statements(statement: Statement<'_>) -> Statement<'_> {
    statement
}

/// Prints each client of a mixed file with its transactions.
#[job(repeatable)]
pub fn multiple_line_file_job(
    job: &Job,
    /// A file of clients and their transactions.
    #[param(default = "files/input/clients-multiple-file1.txt")]
    input: PathBuf,
) -> Result {
    print_statements::run(job, from_file(input).delimited(), stdout().labelled())?;
    Ok(())
}
