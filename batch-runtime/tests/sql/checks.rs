//! What is found when a step opens, before anything is written.

use batch_runtime::db::Dialect;
use batch_runtime::prelude::*;
use batch_runtime::sql::Statement;

use crate::support::{Db, ITEM_TABLE, Item, fails_with, item, pass_item, source};

on_each_database!(crate::support::open =>
    a_table_must_suit_its_record,
    an_upsert_needs_an_index_on_its_key,
    a_decimal_is_kept_from_a_float_column,
    a_query_must_suit_its_record,
    a_statement_is_checked_although_there_is_no_item,
    a_query_may_not_choose_its_order,
);

fn a_table_must_suit_its_record(db: &Db) {
    let items = [item(1, "a")];
    let insert = || db.writing(&items, Database::insert).skip_limit(99).run();
    fails_with(insert(), &["table `item`", "no such table"]);
    for (columns, parts) in [
        (
            "id int, nmae text",
            &["field `name`", "no column `name`", "did you mean `nmae`"][..],
        ),
        (
            "id date, name text",
            &["field `id`", "an integer", "column `id` is `date`"],
        ),
        (
            "id int, name text, age int not null",
            &["column `age`", "`Item` has no field"],
        ),
        (
            "n int, id int generated always as (n + 1) stored, name text",
            &["field `id`", "generates"],
        ),
    ] {
        db.run(&format!(
            "drop table if exists item; create table item ({columns})"
        ));
        fails_with(insert(), parts);
    }
    if db.dialect == Dialect::MySql {
        db.run("drop table item; create table item (id int, name text) engine = MyISAM");
        fails_with(insert(), &["no transactions"]);
    }
}

fn an_upsert_needs_an_index_on_its_key(db: &Db) {
    db.run("create table item (id int, name varchar(20), primary key (id, name))");
    fails_with(
        db.writing(&[], Database::upsert).run(),
        &["table `item`", "unique index", "(id)"],
    );
}

#[table("price")]
#[derive(Debug, Clone)]
struct Price {
    #[key]
    amount: Decimal,
}

#[step(chunk = 1)]
fn pass_price(price: Price) -> Price {
    price
}

fn a_decimal_is_kept_from_a_float_column(db: &Db) {
    db.run(&format!(
        "create table price (amount {})",
        db.pick("decimal(12,2)", "real", "double")
    ));
    let write =
        |job: &Job| pass_price::run(job, iter([Price { amount: 1.into() }]), job.db()?.insert());
    fails_with(db.steps(write).run(), &["field `amount`", "as a float"]);
}

#[test]
fn a_decimal_that_sorts_as_text_is_no_key() {
    let db = crate::support::open(None);
    db.run("create table price (amount MONEY)");
    let read = |job: &Job| {
        pass_price::run(
            job,
            source::<Price>(job, "select * from price", None)?,
            discard(),
        )
    };
    fails_with(db.steps(read).run(), &["field `amount`", "sorts as text"]);
}

fn a_query_must_suit_its_record(db: &Db) {
    db.run("create table item (id int, name text, born date)");
    for (query, parts) in [
        (
            "select id, name from nowhere",
            &["Item query", "nowhere"][..],
        ),
        (
            "select id, born from item",
            &["field `name`", "only id, born"],
        ),
        (
            "select born as id, name from item",
            &["field `id`", "column `id` is `date`"],
        ),
        (
            "select * from item a, item b",
            &["two columns are named `id`"],
        ),
        (
            "select id, name from item where id > :least",
            &["`:least` has no value"],
        ),
    ] {
        fails_with(db.reading(query, None).0, parts);
    }
    fails_with(db.reading("select * from item", Some(0)).0, &["at least 1"]);
}

fn a_statement_is_checked_although_there_is_no_item(db: &Db) {
    db.run("create table item (id int, name text, born date)");
    for (sql, parts) in [
        (
            "update nowhere set name = :name",
            &["Item statement", "nowhere"][..],
        ),
        ("update item set nick = :name", &["nick"]),
        (
            "update item set name = :nmae",
            &["`:nmae`", "did you mean `name`"],
        ),
        (
            "update item set born = :id",
            &["field `id`", "column `born` is `date`"],
        ),
        (
            "delete from item; delete from item where id = :id",
            &["Item statement"],
        ),
    ] {
        fails_with(
            db.writing(&[], |db| db.execute(Statement::<Item>::unchecked(sql)))
                .run(),
            parts,
        );
    }
}

fn a_query_may_not_choose_its_order(db: &Db) {
    db.run(ITEM_TABLE);
    let read = |job: &Job| {
        pass_item::run(
            job,
            job.db()?
                .query(sql!(Item, "select id, name from item order by name")),
            discard(),
        )
    };
    fails_with(db.steps(read).run(), &["order by", "`#[key]`"]);
}
