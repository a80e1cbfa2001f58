//! The threads that run beside a job: one keeps time, the other keeps the lease.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use crate::job::Job;

/// Two beats are about a commit interval.
const BEAT: Duration = Duration::from_millis(50);
/// How soon `stop` is noticed.
const POLL: Duration = Duration::from_millis(200);

pub(super) fn during<T>(job: &Job, work: impl FnOnce() -> T) -> T {
    let pass_on_signal = || {
        job.stop_requested
            .fetch_or(job.settings.interrupted.load(Relaxed), Relaxed)
    };
    pass_on_signal();
    std::thread::scope(|scope| {
        let ((_beating, beats), (_polling, polls)) = (channel(), channel());
        scope.spawn(move || {
            every(BEAT, &beats, || {
                job.beat.fetch_add(1, Relaxed);
                pass_on_signal();
            });
        });
        scope.spawn(move || {
            // A repository that is down is met by the next commit too, which fails the job.
            every(POLL.min(job.run.lease / 4), &polls, || {
                job.stop_requested
                    .fetch_or(job.run.heartbeat().is_ok_and(|go_on| !go_on), Relaxed);
            });
        });
        work()
    })
}

/// Until the channel's sender is dropped.
fn every(interval: Duration, until: &Receiver<()>, mut act: impl FnMut()) {
    while until.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
        act();
    }
}
