//! Owners that are paused, and connections that drop.

use crate::process::Launch;
use crate::site::{Db, SHORT_LEASE, Site};
use crate::workload::{Kind, Paused};

on_every_server!(
    an_owner_paused_in_a_transaction_changes_nothing,
    an_owner_paused_between_transactions_changes_nothing,
    an_owner_that_wakes_beside_its_successor_changes_nothing,
    a_run_paused_in_a_transaction_can_be_abandoned,
    dropped_connections_are_retried,
);

const REPLACED: &str = "this one changes nothing more";

fn holds_its_checkpoint(site: &Site) -> bool {
    site.rows("select step from batch_checkpoint for update skip locked")
        .is_empty()
}

fn replace_then_wake(
    Paused {
        mut process,
        site,
        work,
    }: Paused,
) {
    site.run(&work.words).exits(0).says("resuming");
    process.signal("CONT");
    process.finish().exits(1).says(REPLACED);
    work.check(&site);
    assert_eq!(site.statuses(), ["COMPLETED", "FAILED"]);
    assert_eq!(
        site.count("batch_checkpoint") + site.count("batch_journal"),
        0
    );
}

fn an_owner_paused_in_a_transaction_changes_nothing(db: Db) {
    for kind in [Kind::Import, Kind::PointSheets] {
        replace_then_wake(Paused::when(db, kind, holds_its_checkpoint));
    }
}

fn an_owner_paused_between_transactions_changes_nothing(db: Db) {
    replace_then_wake(Paused::when(db, Kind::Copy, |site| {
        !holds_its_checkpoint(site)
    }));
}

fn an_owner_that_wakes_beside_its_successor_changes_nothing(db: Db) {
    for kind in [Kind::Import, Kind::Copy] {
        let Paused {
            mut process,
            site,
            work,
        } = Paused::midway(db, kind);
        let successor = site.command(&work.words).start();
        crate::process::wait_until(|| site.statuses().len() == 2);
        process.signal("CONT");
        process.finish().exits(1).says(REPLACED);
        successor.finish().exits(0);
        work.check(&site);
    }
}

fn a_run_paused_in_a_transaction_can_be_abandoned(db: Db) {
    let Paused {
        mut process, site, ..
    } = Paused::when(db, Kind::Import, holds_its_checkpoint);
    site.run(&format!("abandon {}", site.last_run()["id"]))
        .exits(0);
    let committed = site.count("client_import");
    process.signal("CONT");
    process.finish().exits(1).says(REPLACED);
    assert_eq!(site.count("client_import"), committed);
    assert_eq!(site.statuses(), ["ABANDONED"]);
}

fn dropped_connections_are_retried(db: Db) {
    let Paused {
        mut process,
        site,
        work,
    } = Paused::when(db, Kind::PointSheets, holds_its_checkpoint);
    let endings = site.rows(match db {
        Db::Postgres => {
            "select concat('select pg_terminate_backend(', pid, ')') from pg_stat_activity
             where datname = current_database() and usename = current_user and pid <> pg_backend_pid()"
        }
        _ => {
            "select concat('kill ', id) from information_schema.processlist
             where db = database() and id <> connection_id()"
        }
    });
    for ending in endings {
        // The session of a report may have ended by itself since.
        let _ = site.sandbox.execute(&ending);
    }
    process.signal("CONT");
    process.finish().exits(0).says("trying again");
    work.check(&site);
    assert_eq!(site.statuses(), ["COMPLETED"]);
}

#[test]
fn a_paused_owner_is_never_replaced_on_sqlite() {
    let Paused {
        mut process,
        site,
        work,
    } = Paused::midway(Db::Sqlite, Kind::PointSheets);
    for words in [
        work.words.clone(),
        format!("abandon {}", site.last_run()["id"]),
    ] {
        site.command(&words)
            .envs(SHORT_LEASE)
            .run()
            .exits(4)
            .says("is running already");
    }
    assert_eq!(site.statuses(), ["RUNNING"]);
    process.signal("CONT");
    process.finish().exits(0);
    work.check(&site);
}
