use batch_runtime::prelude::*;

use crate::model::print_entries;

/// Prints each client and each transaction of several mixed files.
#[job(repeatable)]
pub fn multiple_file_job(
    job: &Job,
    /// A pattern; its files are read in the order of their names.
    #[param(default = "files/input/clients-multiple-file*.txt")]
    input: PathBuf,
) -> Result {
    print_entries::run(job, from_files(input).delimited(), stdout().labelled())?;
    Ok(())
}
