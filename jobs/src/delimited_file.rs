use batch_runtime::prelude::*;

use crate::model::copy_clients;

/// Copies a delimited file of clients to delimitedFile.txt, separated by semicolons.
#[job(repeatable)]
pub fn delimited_file_job(
    job: &Job,
    /// A delimited file of clients.
    #[param(default = "files/input/clients-delimited.txt")]
    input: PathBuf,
    /// The folder to write to.
    #[param(default = "files/output")]
    output_dir: PathBuf,
) -> Result {
    let copy = to_file(output_dir.join("delimitedFile.txt"))
        .delimited()
        .separator(';');
    copy_clients::run(job, from_file(input).delimited(), copy)?;
    Ok(())
}
