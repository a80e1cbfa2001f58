//! A user's own statement as a sink.

use batch_runtime::prelude::*;
use batch_runtime::sql::Statement;

use crate::support::{Db, ITEM_TABLE, Item, assert_mentions, item, skips, succeeds};

on_each_database!(crate::support::open =>
    an_update_must_match_a_row,
    placeholders_take_bound_values_before_fields,
    an_assigned_value_must_fit_its_column,
    statements_on_one_table_keep_the_items_order,
);

fn fill(db: &Db) {
    db.run(&format!(
        "{ITEM_TABLE}; insert into item values (1, 'a'), (3, 'c')"
    ));
}

fn an_update_must_match_a_row(db: &Db) {
    fill(db);
    let update =
        |db: &Database| db.execute(sql!(Item, "update item set name = :name where id = :id"));
    let items = [item(1, "a"), item(2, "y"), item(3, "z")];
    let outcome = succeeds(db.writing(&items, update).chunk(3).skip_limit(1).run());
    assert_mentions(
        skips(&outcome)[0],
        &["item 2", "matched no row", "allow_no_match"],
    );
    assert_eq!(db.select("select * from item order by id"), ["1|a", "3|z"]);
    succeeds(db.writing(&items, |db| update(db).allow_no_match()).run());
    succeeds(
        db.writing(&items, |db| {
            db.execute(sql!(Item, "delete from item where id = :id -- any"))
        })
        .run(),
    );
    assert_eq!(db.select("select count(*) from item"), ["0"]);
}

fn placeholders_take_bound_values_before_fields(db: &Db) {
    fill(db);
    let sql = "update item set name = :name || ':id' where id = 0-:id and id = -:id /* :other */";
    let update =
        |db: &Database| db.execute(Statement::<Item>::unchecked(sql).bind("name", "it's :id"));
    succeeds(db.writing(&[item(-3, "unused\0")], update).run());
    assert_eq!(
        db.select("select name from item order by id"),
        ["a", "it's :id:id"]
    );
}

#[row]
#[derive(Clone)]
struct Price {
    amount: Decimal,
}

#[step(chunk = 2)]
fn to_price(amount: &'static str) -> Result<Price> {
    Ok(Price {
        amount: amount.parse().map_err(Error::new)?,
    })
}

fn an_assigned_value_must_fit_its_column(db: &Db) {
    db.run("create table price (total MONEY); insert into price values (null)");
    let update = |job: &Job| {
        let update = job
            .db()?
            .execute(sql!(Price, "update price set total = :amount"));
        to_price::run(job, iter(["1.5", "1.005"]), update)
    };
    let outcome = succeeds(db.steps(update).skip_limit(1).run());
    assert_mentions(skips(&outcome)[0], &["field `amount`", "decimal places"]);
    assert_eq!(db.select("select total from price"), ["1.50"]);
}

fn statements_on_one_table_keep_the_items_order(db: &Db) {
    db.run(ITEM_TABLE);
    let replace = |db: &Database| {
        (
            db.execute(sql!(Item, "delete from item where id = :id")),
            db.insert(),
        )
    };
    succeeds(
        db.writing(&[item(1, "a"), item(1, "b")], replace)
            .chunk(2)
            .run(),
    );
    assert_eq!(db.select("select * from item"), ["1|b"]);
}

#[cfg(any(feature = "postgres", feature = "mysql"))]
mod servers {
    use super::*;

    on_each_server!(crate::support::open => calls_a_procedure);

    fn calls_a_procedure(db: &Db) {
        db.run(ITEM_TABLE);
        db.run(db.pick(
            "",
            "create procedure keep(i int, n text) language sql as 'insert into item values (i, n)'",
            "create procedure keep(i int, n text) begin select i; insert into item values (i, n); end",
        ));
        let items = [item(1, "a"), item(2, "bad"), item(3, "c")];
        let call = |db: &Database| db.execute(sql!(Item, "call keep(:id, :name)"));
        succeeds(db.writing(&items, call).chunk(3).skip_limit(1).run());
        assert_eq!(db.select("select * from item order by id"), ["1|a", "3|c"]);
    }
}
