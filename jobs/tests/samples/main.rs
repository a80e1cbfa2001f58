//! Each sample job gives exactly the expected result, however it is launched or interrupted.

mod expected;

use std::process::Command;

use batch_runtime::Result;
use batch_runtime::testing::{Launcher, Sandbox, survives_crashes, survives_item_failures};

use self::expected::{Expected, all};

const SQLITE: &str = "sqlite::memory:";
const INPUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../files/input");

fn server(variable: &str) -> String {
    std::env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} must be set; see scripts/databases"))
}

fn prepared(expected: &Expected, data: &str, repository: Option<&str>) -> Result<Sandbox> {
    let mut sandbox = Sandbox::on(data)?;
    if let Some(url) = repository {
        sandbox = sandbox.with_repository_on(url)?;
    }
    sandbox.copy(INPUT, "files/input")?;
    if expected.uses_tables {
        sandbox.job(jobs::setup::setup_job::JOB).run().completed()?;
        sandbox.execute(expected.preparation)?;
    }
    Ok(sandbox)
}

fn launcher<'a>(sandbox: &'a Sandbox, expected: &Expected) -> Launcher<'a> {
    let params = expected.params.iter();
    params.fold(sandbox.job(expected.job), |launcher, (name, value)| {
        launcher.param(name, value)
    })
}

fn gives_expected_results(data: &str, repository: Option<&str>) -> Result {
    for expected in all() {
        let (sandbox, name) = (prepared(&expected, data, repository)?, expected.job.name);
        // A second run must leave the same rows.
        for _ in 0..=usize::from(expected.job.repeatable) {
            let outcome = launcher(&sandbox, &expected).run().completed()?;
            assert_eq!(outcome.stdout, expected.stdout, "{name}");
            let counts = outcome.counts();
            assert_eq!(
                [counts.read, counts.written, counts.filtered, counts.skipped],
                expected.counts,
                "{name}"
            );
            let contents = sandbox.contents()?;
            let written = contents.files.iter().filter_map(|(path, text)| {
                Some((
                    path.strip_prefix("files/output").ok()?.to_str()?,
                    text.as_str(),
                ))
            });
            assert_eq!(written.collect::<Vec<_>>(), expected.files, "{name}");
            if let Some((table, rows)) = expected.table {
                assert_eq!(contents.tables[table], rows, "{name}");
            }
        }
    }
    Ok(())
}

#[test]
fn results_on_sqlite() -> Result {
    gives_expected_results(SQLITE, None)
}

#[test]
#[ignore = "needs PostgreSQL and MySQL"]
fn results_on_servers_with_the_repository_anywhere() -> Result {
    let (postgres, mysql) = (
        server("BATCH_TEST_POSTGRES_URL"),
        server("BATCH_TEST_MYSQL_URL"),
    );
    gives_expected_results(&postgres, None)?;
    gives_expected_results(&mysql, None)?;
    gives_expected_results(&postgres, Some(&mysql))?;
    gives_expected_results(&mysql, Some(SQLITE))?;
    gives_expected_results(SQLITE, Some(&postgres))
}

#[test]
fn each_job_resumes_after_a_failure_at_any_item() -> Result {
    for expected in all() {
        for chunk in [None, Some(2)] {
            let items = survives_item_failures(
                || prepared(&expected, SQLITE, None),
                |sandbox| {
                    chunk
                        .into_iter()
                        .fold(launcher(sandbox, &expected), Launcher::chunk)
                },
            )?;
            assert_eq!(items as u64, expected.counts[0], "{}", expected.job.name);
        }
    }
    Ok(())
}

fn survive_crashes(data: &str, chosen: impl Fn(&Expected) -> bool) -> Result {
    for expected in all().into_iter().filter(chosen) {
        let points = survives_crashes(
            || prepared(&expected, data, None),
            |sandbox| launcher(sandbox, &expected).chunk(3),
        )?;
        assert!(
            points >= 5,
            "{} passed only {points} points",
            expected.job.name
        );
    }
    Ok(())
}

#[test]
fn each_job_resumes_after_a_crash_at_any_point() -> Result {
    survive_crashes(SQLITE, |_| true)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn point_sheets_resume_after_a_crash_at_any_point_on_postgres() -> Result {
    survive_crashes(&server("BATCH_TEST_POSTGRES_URL"), |expected| {
        expected.job.name == "pointSheetJob"
    })
}

#[test]
#[ignore = "needs MySQL"]
fn point_sheets_resume_after_a_crash_at_any_point_on_mysql() -> Result {
    survive_crashes(&server("BATCH_TEST_MYSQL_URL"), |expected| {
        expected.job.name == "pointSheetJob"
    })
}

#[test]
fn the_program_runs_each_job_by_argument_and_by_job_name() -> Result {
    let without_time = |text: &str| {
        text.lines()
            .filter(|line| !line.starts_with("Generated "))
            .collect::<Vec<_>>()
            .join("\n")
    };
    for expected in all()
        .into_iter()
        .filter(|expected| expected.params.is_empty())
    {
        for by_variable in [false, true] {
            let (folder, name) = (Sandbox::new()?, expected.job.name);
            folder.copy(INPUT, "files/input")?;
            let mut command = Command::new(env!("CARGO_BIN_EXE_jobs"));
            command.current_dir(folder.path("")).env_clear();
            let output = if by_variable {
                command.env("JOB_NAME", name)
            } else {
                command.arg(name)
            }
            .output()?;
            assert!(
                output.status.success(),
                "{name}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            assert_eq!(String::from_utf8(output.stdout)?, expected.stdout, "{name}");
            for (file, text) in expected
                .files
                .iter()
                .filter(|(file, _)| !file.contains("INSTANCE"))
            {
                assert_eq!(
                    without_time(&folder.read(format!("files/output/{file}"))?),
                    without_time(text),
                    "{name}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn setup_fills_only_the_tables_that_it_creates() -> Result {
    let sandbox = Sandbox::new()?;
    sandbox
        .execute("create table employee (registration integer primary key, name text not null)")?;
    for _ in 0..2 {
        sandbox.job(jobs::setup::setup_job::JOB).run().completed()?;
        let sizes: Vec<_> = sandbox
            .contents()?
            .tables
            .iter()
            .map(|(name, rows)| format!("{name} {}", rows.len()))
            .collect();
        assert_eq!(
            sizes.join(", "),
            "bank_account 0, client 7, client_import 0, employee 0, launch 5, point_registry 14, point_sheet 0, source_product 6, target_product 0"
        );
    }
    Ok(())
}
