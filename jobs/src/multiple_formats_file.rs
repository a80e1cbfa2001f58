use batch_runtime::prelude::*;

use crate::model::print_entries;

/// Prints each client and each transaction of a mixed file.
#[job(repeatable)]
pub fn multiple_formats_file_job(
    job: &Job,
    /// A file of clients and their transactions.
    #[param(default = "files/input/clients-multiple-file1.txt")]
    input: PathBuf,
) -> Result {
    print_entries::run(job, from_file(input).delimited(), stdout().labelled())?;
    Ok(())
}
