use batch_runtime::prelude::*;

#[step]
fn greet(job: &Job) -> Result {
    job.print("Hello, World!")
}

/// Prints a greeting.
#[job(repeatable)]
pub fn hello_world(job: &Job) -> Result {
    greet::run(job, job)
}
