use batch_runtime::prelude::*;
use batch_runtime::testing::Sandbox;

/// Runs steps between a file that holds `text` and another, and returns what the other then holds.
pub fn convert<T>(text: &str, steps: impl Fn(&Job, &Path, &Path) -> Result<T> + Sync) -> String {
    let sandbox = Sandbox::new().unwrap();
    let (from, to) = (
        sandbox.write("from", text).unwrap(),
        sandbox.write("to", "").unwrap(),
    );
    sandbox
        .steps(|job| steps(job, &from, &to))
        .run()
        .completed()
        .unwrap();
    sandbox.read("to").unwrap()
}

pub fn in_job(steps: impl Fn(&Job) -> Result + Sync) {
    convert("", |job, _, _| steps(job));
}
