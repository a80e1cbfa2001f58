use std::process::ExitCode;

use batch_runtime::App;

fn main() -> ExitCode {
    App::new().setup(jobs::setup::setup_job::JOB).main()
}
