//! Steps that are one call.

use super::checkpoint::{Checkpoint, Phase};
use super::lifecycle;
use super::policy::Policy;
use super::state::{Stored, storable};
use crate::db::{Backoff, Database, Tx};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::job::Job;

/// Runs a tasklet, or returns the result that it had before a restart. A crash just after the call
/// has it called again.
pub fn run_tasklet<T: Stored>(
    job: &Job,
    policy: Policy,
    mut tasklet: impl FnMut() -> Result<T>,
) -> Result<T> {
    let mut kept = None;
    run(job, &policy, None, |_| match &kept {
        // Only storing the result failed, so there is no need to call again.
        Some(result) => Ok(Clone::clone(result)),
        None => Ok(kept
            .insert(stored(&retried(&policy, &mut tasklet)?)?)
            .clone()),
    })
}

/// Runs a tasklet in a transaction of `database` that also marks it as done, so that its writes
/// there happen exactly once.
pub fn run_tasklet_in<T: Stored>(
    job: &Job,
    policy: Policy,
    database: &Database,
    mut tasklet: impl FnMut(&mut Tx) -> Result<T>,
) -> Result<T> {
    run(job, &policy, Some(database.clone()), |checkpoint| {
        // The inner error is the transaction's, and `Checkpoint::update` retries those.
        let result = retried(&policy, || {
            match (checkpoint.tx().map(&mut tasklet), checkpoint.interruption()) {
                (_, Some(error)) | (Err(error), None) => Ok(Err(error)),
                (Ok(outcome), None) => outcome.map(Ok).inspect_err(|_| checkpoint.rollback()),
            }
        })??;
        stored(&result)
    })
}

fn run<T: Stored>(
    job: &Job,
    policy: &Policy,
    database: Option<Database>,
    mut call: impl FnMut(&mut Checkpoint<'_>) -> Result<serde_json::Value>,
) -> Result<T> {
    if job.overrides.dry_run {
        let reason = format_args!("a dry run ends before tasklet `{}`", policy.name);
        return Err(Error::of(ErrorKind::Stopped, reason));
    }
    lifecycle::run(job, policy, database, |running| {
        let checkpoint = &mut running.checkpoint;
        if checkpoint.progress.phase != Phase::Done {
            checkpoint.update(|checkpoint, progress| {
                (progress.state, progress.phase) = (vec![call(checkpoint)?], Phase::Done);
                Ok(())
            })?;
        }
        let result = checkpoint.progress.state.first().unwrap_or_default();
        T::deserialize(result).while_trying("read the tasklet's stored result")
    })
}

fn stored(result: &impl Stored) -> Result<serde_json::Value> {
    storable(result).while_trying("store the tasklet's result")
}

fn retried<T>(policy: &Policy, mut call: impl FnMut() -> Result<T>) -> Result<T> {
    let mut backoff = Backoff::limited(policy.retry);
    loop {
        match call() {
            Err(error) if policy.retry > 0 && policy.can_retry(&error) => backoff.wait(error)?,
            Err(error) if error.kind() == ErrorKind::Transient => {
                return Err(error.with_kind(ErrorKind::Fatal));
            }
            outcome => return outcome,
        }
    }
}
