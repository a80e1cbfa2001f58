//! Crashes and dropped connections.

use batch_runtime::prelude::*;
use batch_runtime::testing::survives_crashes;

use crate::groups;
use crate::support::{Db, ITEM_TABLE, Item, item, pass_item, source, succeeds};

on_each_database!(crate::support::open =>
    groups_survive_a_crash_at_every_point,
    a_step_reads_one_database_and_writes_another,
);

fn groups_survive_a_crash_at_every_point(db: &Db) {
    let prepare = || {
        let db = db.another();
        groups::fill(&db);
        db.run("create table item (id int, name text)");
        Ok(db.sandbox)
    };
    let job = |job: &Job| groups::summarize_into(job, Some(2), job.db()?.insert());
    assert!(survives_crashes(prepare, |sandbox| sandbox.steps(job)).unwrap() >= 4);
}

#[step]
fn fill_archive(#[tx] tx: &mut Tx) -> Result {
    tx.script(ITEM_TABLE)
}

fn a_step_reads_one_database_and_writes_another(db: &Db) {
    db.run(&format!("{ITEM_TABLE}; insert into item values (1, 'a')"));
    let copy = |job: &Job| {
        let archive = job.db_named("archive")?;
        fill_archive::run(job, &archive)?;
        pass_item::run(
            job,
            source::<Item>(job, "select * from item", None)?,
            archive.insert(),
        )?;
        assert_eq!(
            archive.fetch(sql!(Item, "select id, name from item"))?,
            [item(1, "a")]
        );
        Ok(())
    };
    succeeds(db.steps(copy).run());
}

#[cfg(any(feature = "postgres", feature = "mysql"))]
mod servers {
    use super::*;

    on_each_server!(crate::support::open => dropped_connections_lose_and_repeat_nothing);

    #[row]
    struct Head {
        #[key]
        id: i32,
    }

    #[row]
    struct Filler<'a> {
        filler: &'a str,
    }

    #[group]
    struct Bulky<'a> {
        head: Head,
        fillers: Vec<Filler<'a>>,
    }

    #[step(chunk = 10)]
    fn cut_connections(bulky: Bulky<'_>, db: &Db) -> Item {
        if bulky.head.id % 1000 == 1 {
            let others = db.pick(
                "",
                "select 'select pg_terminate_backend(' || pid || ')' from pg_stat_activity
                 where datname = current_database() and pid <> pg_backend_pid() and usename = user",
                "select concat('kill ', id) from information_schema.processlist
                 where db = database() and id <> connection_id()",
            );
            // A session may end by itself first.
            db.select(others)
                .iter()
                .for_each(|kill| drop(db.execute(kill)));
        }
        item(bulky.head.id, &bulky.fillers.len().to_string())
    }

    /// The result is too large for the buffers on its way, so it is cut off in the middle.
    fn dropped_connections_lose_and_repeat_nothing(db: &Db) {
        db.run(ITEM_TABLE);
        let items: Vec<_> = (1..=3000).map(|id| item(id, "x")).collect();
        succeeds(db.writing(&items, Database::insert).run());
        db.run("create table head as select * from item; create table seven as select id as n from item where id <= 7");
        for page in [None, Some(5000)] {
            db.run("delete from item");
            let query = "select id, repeat(name, 2000) as filler from head, seven";
            let copy = |job: &Job| {
                cut_connections::run(
                    job,
                    source::<Bulky<'static>>(job, query, page)?,
                    job.db()?.insert(),
                    db,
                )
            };
            let counts = succeeds(db.steps(copy).skip_limit(99).run()).counts();
            assert_eq!((counts.read, counts.skipped), (3000, 0));
            assert_eq!(
                db.select("select name, count(*) from item group by name"),
                ["7|3000"]
            );
        }
    }
}
