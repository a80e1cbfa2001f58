//! Skipped records. They are committed with the checkpoint, and the reject file is written from
//! there, so it holds each exactly once.

use std::io::Write;
use std::path::Path;

use serde::Serialize;

use super::journal::{Key, REJECTS};
use crate::error::{Context, Error, ErrorKind, Place, Result};
use crate::job::{Job, Origin};

#[derive(Serialize)]
struct Reject<'a> {
    step: &'a str,
    source: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    number: u64,
    phase: &'static str,
    field: Option<&'a str>,
    reason: String,
    raw: String,
}

pub(super) fn add_line(
    lines: &mut String,
    job: &Job,
    step: &str,
    item: Origin<'_>,
    error: &Error,
) -> Result {
    let (line, key) = match error.place() {
        Some(Place::Line(line)) => (Some(*line), None),
        Some(Place::Key(key)) => (None, Some(key.as_str())),
        _ => (None, None),
    };
    let phase = match error.kind() {
        ErrorKind::Read => "read",
        ErrorKind::Write => "write",
        _ => "process",
    };
    let (source, number, field) = (item.source(), item.number(), error.field());
    let (reason, raw) = (job.masked(error.reason().into()), item.raw());
    lines.push_str(&serde_json::to_string(&Reject {
        step,
        source,
        line,
        key,
        number,
        phase,
        field,
        reason,
        raw,
    })?);
    lines.push('\n');
    Ok(())
}

/// Replaces the instance's reject file with all that its steps have skipped so far.
pub(super) fn write_file(job: &Job) -> Result {
    let default = || {
        job.settings.resolve(format!(
            "files/output/{}-{}.rejects.jsonl",
            job.name,
            job.instance()
        ))
    };
    let path = job.overrides.rejects.clone().unwrap_or_else(default);
    let mut ledger = job.ledger();
    let folder = path
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    crate::disk::create_folder(folder)?;
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err("it is not an ordinary file").on_path("write the rejects to", &path);
    }
    // An earlier owner's draft: left by a kill, or about to be renamed over ours when it wakes.
    let prefix = format!(".{}.rejects.", job.instance());
    let drafts = crate::disk::starting_with(&folder.join(&prefix))?;
    job.run.confirm_ownership()?;
    for draft in drafts {
        crate::disk::remove(&draft)?;
    }
    // Readable by its owner alone, as it holds whole records.
    let draft = tempfile::Builder::new().prefix(&prefix).tempfile_in(folder);
    let mut file = draft.on_path("write", &path)?;
    for (step, database) in &ledger.rejecting {
        for lines in (Key {
            instance: job.instance(),
            step,
        })
        .read(database, REJECTS)
        {
            file.write_all(lines?.as_bytes()).on_path("write", &path)?;
        }
    }
    file.as_file().sync_all().on_path("sync", &path)?;
    job.run.confirm_ownership()?;
    file.persist(&path).on_path("write", &path)?;
    crate::disk::sync_folder(folder)?;
    ledger.reject_file = Some(path);
    Ok(())
}
