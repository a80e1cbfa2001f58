//! Interrupting a job everywhere, and comparing its result with an undisturbed run's.

use super::{Launcher, Outcome, Sandbox};
use crate::error::{Error, Result};

/// Crashes a job at each point of the commit protocol in turn, crashes it again while it resumes,
/// lets it finish, and compares files, tables and counts with those of an undisturbed run.
///
/// `prepare` makes a sandbox with the job's input, for each attempt. Returns the number of points,
/// or an error that names the point and the difference.
pub fn survives_crashes(
    prepare: impl Fn() -> Result<Sandbox>,
    launch: impl Fn(&Sandbox) -> Launcher<'_>,
) -> Result<usize> {
    survives(prepare, launch, false, |launcher, nth| {
        let outcome = launcher.run_and_crash(nth);
        (
            outcome.crashed.map(|point| format!("crash {nth}, {point}")),
            outcome,
        )
    })
}

/// As [`survives_crashes`], but fails each item in turn. What the launches print must add up
/// to the undisturbed run's output too. Returns the number of items.
pub fn survives_item_failures(
    prepare: impl Fn() -> Result<Sandbox>,
    launch: impl Fn(&Sandbox) -> Launcher<'_>,
) -> Result<usize> {
    survives(prepare, launch, true, |launcher, nth| {
        let outcome = launcher.run_and_fail_item(nth as u64 + 1);
        (
            outcome
                .error
                .as_ref()
                .map(|_| format!("a failure at item {}", nth + 1)),
            outcome,
        )
    })
}

/// `interrupt` runs the job with its nth fault, and describes the fault if the job met it.
fn survives(
    prepare: impl Fn() -> Result<Sandbox>,
    launch: impl Fn(&Sandbox) -> Launcher<'_>,
    prints_once: bool,
    interrupt: impl Fn(&Launcher<'_>, usize) -> (Option<String>, Outcome),
) -> Result<usize> {
    let sandbox = prepare()?;
    let clean = launch(&sandbox).run().completed()?;
    let expected = (
        sandbox.contents()?,
        clean.counts(),
        prints_once.then_some(clean.stdout),
    );
    let mut nth = 0;
    loop {
        let sandbox = prepare()?;
        let launcher = launch(&sandbox);
        let (fault, first) = interrupt(&launcher, nth);
        let Some(fault) = fault else {
            return first.completed().map(|_| nth);
        };
        // A different point each time, and mostly an early one, where resuming itself is at stake.
        let (second_fault, mut last) = interrupt(&launcher, nth % 11);
        let mut printed = first.stdout + &last.stdout;
        if second_fault.is_some() {
            last = launcher.run();
            printed += &last.stdout;
        }
        let last = last.completed().map_err(|error| {
            Error::fatal(format_args!(
                "after {fault}, the job didn't resume: {error}"
            ))
        })?;
        let found = (
            sandbox.contents()?,
            last.counts(),
            prints_once.then_some(printed),
        );
        if found != expected {
            return Err(Error::fatal(format_args!(
                "after {fault}, the result is\n{found:#?}\ninstead of\n{expected:#?}"
            )));
        }
        nth += 1;
    }
}
