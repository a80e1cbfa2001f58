//! The fast paths do what one statement a row would.

use batch_runtime::prelude::*;

use crate::support::{Db, ITEM_TABLE, Item, item, succeeds};

on_each_database!(crate::support::open =>
    a_chunk_may_have_more_values_than_a_statement,
    the_later_of_two_upserts_wins,
    the_later_wins_where_keys_differ_only_in_spelling,
    an_upsert_of_keys_alone_keeps_the_row,
    defaults_triggers_and_foreign_keys_apply,
    an_insert_into_a_view_reaches_its_table,
    many_refusals_are_each_found,
);

#[table("wide")]
struct Wide {
    #[key]
    a: i32,
    b: i32,
    c: i32,
    d: i32,
    e: i32,
    f: i32,
    g: i32,
    h: i32,
    i: i32,
    j: i32,
}

#[step(chunk = 10_000)]
fn widen(n: i32) -> Wide {
    Wide {
        a: n,
        b: n,
        c: n,
        d: n,
        e: n,
        f: n,
        g: n,
        h: n,
        i: n,
        j: -n,
    }
}

fn a_chunk_may_have_more_values_than_a_statement(db: &Db) {
    db.run("create table wide (a int primary key, b int, c int, d int, e int, f int, g int, h int, i int, j int)");
    succeeds(
        db.steps(|job| widen::run(job, iter(1..=10_001), job.db()?.insert()))
            .run(),
    );
    succeeds(
        db.steps(|job| widen::run(job, iter(1..=20_000), job.db()?.upsert()))
            .run(),
    );
    assert_eq!(
        db.select("select count(*), sum(j) from wide"),
        ["20000|-200010000"]
    );
}

fn the_later_of_two_upserts_wins(db: &Db) {
    db.run(ITEM_TABLE);
    let items: Vec<_> = (0..300).map(|n| item(n % 3 / 2, &n.to_string())).collect();
    succeeds(db.writing(&items, Database::upsert).chunk(1000).run());
    assert_eq!(
        db.select("select * from item order by id"),
        ["0|298", "1|299"]
    );
}

#[table("item")]
struct ByName {
    id: i32,
    #[key]
    name: Option<String>,
}

#[step(chunk = 10)]
fn key_by_name(item: Item) -> ByName {
    ByName {
        id: item.id,
        name: item.name,
    }
}

fn the_later_wins_where_keys_differ_only_in_spelling(db: &Db) {
    db.run(&format!(
        "create table item (id int, name {} unique)",
        db.caseless_text()
    ));
    let items = [
        item(1, "a"),
        item(2, "A"),
        Item { id: 3, name: None },
        item(4, "b"),
    ];
    let write = |job: &Job| key_by_name::run(job, iter(items.clone()), job.db()?.upsert());
    assert_eq!(
        succeeds(db.steps(write).skip_limit(1).run())
            .counts()
            .skipped,
        1
    );
    assert_eq!(db.select("select * from item order by id"), ["2|a", "4|b"]);
}

#[table("item")]
struct Id {
    #[key]
    id: i32,
}

#[step(chunk = 10)]
fn only_id(id: i32) -> Id {
    Id { id }
}

fn an_upsert_of_keys_alone_keeps_the_row(db: &Db) {
    db.run(&format!(
        "{ITEM_TABLE}; insert into item values (1, 'kept')"
    ));
    succeeds(
        db.steps(|job| only_id::run(job, iter([1, 2, 2]), job.db()?.upsert()))
            .run(),
    );
    assert_eq!(
        db.select("select * from item order by id"),
        ["1|kept", "2|NULL"]
    );
}

fn defaults_triggers_and_foreign_keys_apply(db: &Db) {
    let serial = db.pick(
        "integer primary key",
        "int generated always as identity",
        "int auto_increment primary key",
    );
    db.run(&format!(
        "create table parent (id int primary key); insert into parent values (1), (3);
         create table audit (id int);
         create table item (n {serial}, id int, name text, status varchar(9) not null default 'NEW',
           twice int generated always as (id * 2) stored, foreign key (id) references parent (id))"
    ));
    let items = [item(1, "a"), item(2, "b"), item(3, "c")];
    let write = || {
        succeeds(
            db.writing(&items, Database::insert)
                .chunk(3)
                .skip_limit(1)
                .run(),
        )
    };
    write();
    assert_eq!(
        db.select("select id, status, twice from item order by n"),
        ["1|NEW|2", "3|NEW|6"]
    );
    db.run(db.pick(
        "create trigger note after insert on item begin insert into audit values (new.id); end",
        "create function note() returns trigger language plpgsql as $$
           begin raise info 'noted'; insert into audit values (new.id); return new; end $$;
         create trigger note after insert on item for each row execute function note()",
        "create trigger note after insert on item for each row insert into audit values (new.id)",
    ));
    write();
    assert_eq!(db.select("select id from audit order by id"), ["1", "3"]);
}

fn an_insert_into_a_view_reaches_its_table(db: &Db) {
    db.run("create table base (id int, name text); create view item as select id, name from base");
    db.run(db.pick(
        "create trigger pass instead of insert on item begin insert into base values (new.id, new.name); end",
        "",
        "",
    ));
    succeeds(db.writing(&[item(1, "it's")], Database::insert).run());
    assert_eq!(db.select("select * from base"), ["1|it's"]);
}

fn many_refusals_are_each_found(db: &Db) {
    db.run(ITEM_TABLE);
    let items: Vec<_> = (1..=3000)
        .map(|id| item(id, if id % 50 < 2 { "bad" } else { "ok" }))
        .collect();
    let outcome = succeeds(
        db.writing(&items, Database::insert)
            .chunk(1000)
            .skip_limit(120)
            .run(),
    );
    assert_eq!(outcome.counts().skipped, 120);
    assert_eq!(
        db.select("select count(*) from item where id % 50 >= 2"),
        ["2880"]
    );
}

#[cfg(feature = "postgres")]
mod postgres_only {
    use super::*;

    on_server!(postgres, crate::support::open => rules_and_row_security_apply);

    fn rules_and_row_security_apply(db: &Db) {
        db.run(&format!(
            "{ITEM_TABLE}; create table audit (id int);
             create rule note as on insert to item do also insert into audit values (new.id)"
        ));
        succeeds(db.writing(&[item(1, "a")], Database::insert).run());
        assert_eq!(db.select("select * from audit"), ["1"]);
        db.run(
            "drop rule note on item; create policy positive on item using (id > 0);
             alter table item enable row level security, force row level security",
        );
        let items = [item(2, "b"), item(-1, "c")];
        assert_eq!(
            succeeds(db.writing(&items, Database::insert).skip_limit(1).run())
                .counts()
                .skipped,
            1
        );
        assert_eq!(db.select("select id from item order by id"), ["1", "2"]);
    }
}
