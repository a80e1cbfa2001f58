use batch_runtime::prelude::*;

/// This client owns its text, as the script may give back new values.
#[delimited]
struct Client {
    name: Option<String>,
    nickname: Option<String>,
    age: Option<i32>,
    email: Option<String>,
    salary_range: Option<Decimal>,
}

#[step(chunk = 1)]
fn run_script(client: Client, script: &Script) -> Result<Option<Client>> {
    script.process(&client)
}

/// Prints the clients of a file as a JavaScript function changes or filters them.
#[job(repeatable)]
pub fn validating_script_job(
    job: &Job,
    /// A delimited file of clients.
    #[param(default = "files/input/clients-validating-script.txt")]
    input: PathBuf,
    /// Defines `function process(item)`, which returns the item or null.
    #[param(default = "files/input/validate-client.js")]
    script: PathBuf,
) -> Result {
    let script = Script::load(script)?;
    run_script::run(
        job,
        from_file(input).delimited(),
        stdout().labelled(),
        &script,
    )?;
    Ok(())
}
