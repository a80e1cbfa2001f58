//! Jobs and runs as text.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::grammar;
use crate::job::{Counts, JobDefinition, RunRecord};

const FILES_SHOWN: usize = 20;

pub(super) fn jobs(jobs: &[&JobDefinition]) -> String {
    let rows = jobs.iter().flat_map(|job| {
        let params = job
            .params
            .iter()
            .map(|spec| [String::new(), format!("  {}", grammar::describe(spec))]);
        std::iter::once([job.name.into(), grammar::summary(job)]).chain(params)
    });
    table(&rows.collect::<Vec<_>>())
}

pub(super) fn jobs_as_json(jobs: &[&JobDefinition]) -> Value {
    let job = |job: &&JobDefinition| {
        let params = job.params.iter().map(|spec| {
            json!({
                "name": spec.name,
                "help": spec.help.trim(),
                "type": format!("{:?}", spec.kind).to_lowercase(),
                "required": !spec.optional && spec.default.is_none(),
                "default": spec.default.filter(|_| !spec.secret),
                "identifying": spec.identifying && !spec.secret,
                "secret": spec.secret,
            })
        });
        json!({ "name": job.name, "help": job.help.trim(), "repeatable": job.repeatable, "params": params.collect::<Value>() })
    };
    jobs.iter().map(job).collect()
}

pub(super) fn history(runs: &[RunRecord]) -> String {
    let titles = [
        "RUN", "JOB", "STATUS", "STARTED", "TOOK", "READ", "WRITTEN", "FILTERED", "SKIPPED",
    ];
    let rows = runs.iter().map(|run| {
        let Counts {
            read,
            written,
            filtered,
            skipped,
        } = run.counts();
        let [read, written, filtered, skipped] =
            [read, written, filtered, skipped].map(|count| count.to_string());
        [
            run.id.to_string(),
            run.job.clone(),
            run.status.as_str().into(),
            local(run.started_at),
            took(run),
            read,
            written,
            filtered,
            skipped,
        ]
    });
    table(
        &std::iter::once(titles.map(String::from))
            .chain(rows)
            .collect::<Vec<_>>(),
    )
}

pub(super) fn run(run: &RunRecord) -> String {
    let mut rows = vec![
        [
            "Run".into(),
            format!("{} of {}, instance {}", run.id, run.job, run.instance),
        ],
        ["Status".into(), run.status.as_str().into()],
        ["Started".into(), local(run.started_at)],
        ["Took".into(), took(run)],
    ];
    rows.extend(
        run.params
            .iter()
            .map(|(name, value)| ["Parameter".into(), format!("{name}={value}")]),
    );
    rows.extend(
        run.error
            .iter()
            .map(|error| ["Error".into(), error.clone()]),
    );
    printable(&(table(&rows) + "Steps\n" + &steps(run)))
}

/// How a job was launched, as far as its summary depends on that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Plain,
    Again,
    Dry,
}

pub(super) fn summary(run: &RunRecord, elapsed: Duration, manner: Manner) -> String {
    let (job, id, time, steps) = (&run.job, run.id, duration(elapsed), steps(run));
    let status = run.status.as_str().to_lowercase();
    let without = if manner == Manner::Again {
        " without --again"
    } else {
        ""
    };
    match run.status {
        _ if manner == Manner::Dry => {
            format!("{job}: dry run took {time}; nothing was written\n{steps}")
        }
        _ if !run.status.can_resume() => format!("{job} {status} in {time} (run {id})\n{steps}"),
        _ => format!(
            "{job} {status} after {time} (run {id}); the same command{without} resumes it\n{steps}"
        ),
    }
}

fn steps(run: &RunRecord) -> String {
    let mut text = String::new();
    for step in &run.steps {
        let seconds = step
            .seconds
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let time = seconds
            .map(|time| format!(" in {}", duration(time)))
            .unwrap_or_default();
        let counts = if step.counts.read > 0 {
            format!(": {}", step.counts)
        } else {
            String::new()
        };
        text += &format!(
            "  {} {}{time}{counts}\n",
            step.name,
            step.status.as_str().to_lowercase()
        );
        text.extend(
            step.files
                .iter()
                .take(FILES_SHOWN)
                .map(|file| format!("    wrote {}\n", file.display())),
        );
        if step.files.len() > FILES_SHOWN {
            text += &format!("    and {} more files\n", step.files.len() - FILES_SHOWN);
        }
    }
    text.extend(
        run.rejects
            .iter()
            .map(|file| format!("  rejects: {}\n", file.display())),
    );
    text
}

fn took(run: &RunRecord) -> String {
    run.ended_at.map_or_else(
        || "-".into(),
        |end| duration(end.duration_since(run.started_at).unsigned_abs()),
    )
}

pub(super) fn duration(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{} ms", time.as_millis()),
        1..60 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

fn local(instant: Timestamp) -> String {
    let mut text = jiff::tz::TimeZone::system()
        .to_datetime(instant)
        .to_string()
        .replace('T', " ");
    text.truncate("2027-01-02 12:30:00".len());
    text
}

/// Escapes what a terminal would obey; messages can quote a record's text.
pub(super) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter.is_control() && letter != '\n' {
            true => shown.extend(letter.escape_default()),
            false => shown.push(letter),
        }
    }
    shown
}

fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [_; N] = std::array::from_fn(|column| {
        // The last column isn't padded, and may be longer than a format's width can be.
        rows.iter()
            .filter(|_| column + 1 < N)
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        row.iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect::<String>()
    };
    rows.iter()
        .map(|row| line(row).trim_end().to_owned() + "\n")
        .collect()
}
