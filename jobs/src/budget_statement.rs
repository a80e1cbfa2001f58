use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use batch_runtime::job::Status;
use batch_runtime::prelude::*;

use crate::model::banner;

#[row]
struct Nature<'a> {
    #[key]
    #[field(column = "code_nature_expense")]
    code: i64,
    #[field(column = "description_nature_expense")]
    description: &'a str,
}

/// A detail's keys give its order within the group.
#[row]
struct Launch<'a> {
    #[key]
    launch_date: Date,
    #[key]
    id: i64,
    launch_description: &'a str,
    launch_value: Decimal,
}

#[group]
struct Budget<'a> {
    nature: Nature<'a>,
    launches: Vec<Launch<'a>>,
}

impl fmt::Display for Budget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[{}] {}", self.nature.code, self.nature.description)?;
        self.launches.iter().try_for_each(|launch| {
            let Launch {
                launch_date,
                launch_description,
                launch_value,
                ..
            } = launch;
            writeln!(
                f,
                "  [{launch_date}] {launch_description} - {launch_value:.2}"
            )
        })
    }
}

#[step(chunk = 1, threads = auto)]
fn write_statements(budget: Budget<'_>) -> Budget<'_> {
    budget
}

/// Counts what this launch commits.
#[derive(Default)]
struct Tally {
    statements: AtomicU64,
    chunks: AtomicU64,
}

impl Listener for Tally {
    fn on_write(&self, _: &Job, _: &str, _: Origin<'_>) {
        self.statements.fetch_add(1, Relaxed);
    }

    fn after_chunk(&self, _: &Job, _: &str, _: Counts) {
        self.chunks.fetch_add(1, Relaxed);
    }

    fn after_step(&self, job: &Job, step: &str, _: Status, _: Counts) {
        let (statements, chunks) = (self.statements.load(Relaxed), self.chunks.load(Relaxed));
        job.log(format_args!(
            "{step}: committed {statements} statements in {chunks} chunks"
        ));
    }
}

/// Writes a budget statement for each nature of expense, to CODE.txt.
#[job(repeatable)]
pub fn budget_statement_job(
    job: &Job,
    /// The folder to write to.
    #[param(default = "files/output")]
    output_dir: PathBuf,
) -> Result {
    job.listen(Tally::default());
    let launches = sql!(
        Budget,
        "select code_nature_expense, description_nature_expense,
                id, launch_date, launch_description, launch_value
         from launch"
    );
    let statements = to_file(output_dir.join("{}.txt"))
        .text()
        .per_key(|budget: &Budget| budget.nature.code)
        .total(|budget: &Budget| budget.launches.len())
        .total(|budget: &Budget| {
            budget
                .launches
                .iter()
                .map(|launch| launch.launch_value)
                .sum::<Decimal>()
        })
        .header(|file| banner("BUDGET STATEMENT", file))
        .footer(|file| format!("Launches: {}\nTotal: {:.2}", file.totals[0], file.totals[1]));
    write_statements::run(job, job.db()?.query(launches), statements)?;
    Ok(())
}
