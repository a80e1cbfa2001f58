use batch_runtime::prelude::*;

use crate::model::copy_clients;

/// Copies a fixed-length file of clients to fixedLength.txt.
#[job(repeatable)]
pub fn fixed_length_job(
    job: &Job,
    /// A fixed-length file of clients.
    #[param(default = "files/input/clients-fixed.txt")]
    input: PathBuf,
    /// The folder to write to.
    #[param(default = "files/output")]
    output_dir: PathBuf,
) -> Result {
    let copy = to_file(output_dir.join("fixedLength.txt")).fixed_length();
    copy_clients::run(job, from_file(input).fixed_length(), copy)?;
    Ok(())
}
