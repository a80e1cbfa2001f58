//! Every type of field, into a table and back.

use batch_runtime::prelude::*;
use batch_runtime::sql::Statement;
use batch_runtime::testing::Collected;

use crate::support::{Db, assert_mentions, skips, source, succeeds};

on_each_database!(crate::support::open =>
    every_type_comes_back_from_every_sink,
    awkward_text_is_stored_as_it_is,
    dollar_signs_end_no_quote,
    the_databases_own_types_pass_as_text,
    a_value_that_is_not_text_is_one_bad_record,
);

#[derive(Field, Debug, Clone, PartialEq)]
enum Tier {
    Gold,
    Silver,
}

#[table("sample")]
#[derive(Debug, Clone, PartialEq, Default)]
struct Sample {
    #[key]
    id: i64,
    small: Option<i16>,
    money: Option<Decimal>,
    ratio: Option<f64>,
    flag: Option<bool>,
    flag_as_number: Option<bool>,
    words: Option<String>,
    tier: Option<Tier>,
    list: Option<Json<Vec<String>>>,
    on_day: Option<Date>,
    at_time: Option<Time>,
    moment: Option<DateTime>,
    instant: Option<Timestamp>,
}

#[step(chunk = 3)]
fn pass(sample: Sample) -> Sample {
    sample
}

fn create(db: &Db) {
    db.run(&format!(
        "create table sample (id bigint primary key, small smallint, money MONEY, ratio double precision,
           flag boolean, flag_as_number smallint, words text, tier varchar(6), list text, on_day date,
           at_time time(6), moment MOMENT, instant {})",
        db.pick("timestamp", "timestamptz", "datetime(6)")
    ));
}

fn assert_round_trips(db: &Db, samples: &[Sample]) {
    let statement = Statement::<Sample>::unchecked(
        "insert into sample (instant, moment, at_time, on_day, list, tier, words, flag_as_number, flag, ratio, money, small, id)
         values (:instant, :moment, :at_time, :on_day, :list, :tier, :words, :flag_as_number, :flag, :ratio, :money, :small, :id);",
    );
    create(db);
    for sink in ["insert", "upsert", "execute"] {
        db.run("delete from sample");
        let write = |job: &Job| match (sink, job.db()?, iter(samples.to_vec())) {
            ("insert", db, items) => pass::run(job, items, db.insert()),
            ("upsert", db, items) => pass::run(job, items, db.upsert()),
            (_, db, items) => pass::run(job, items, db.execute(statement.clone())),
        };
        succeeds(db.steps(write).run());
        assert_eq!(read_back(db), samples, "through {sink}");
    }
}

fn read_back(db: &Db) -> Vec<Sample> {
    let found = Collected::default();
    succeeds(
        db.steps(|job| {
            pass::run(
                job,
                source::<Sample>(job, "select * from sample", None)?,
                found.sink(),
            )
        })
        .run(),
    );
    found.items()
}

fn every_type_comes_back_from_every_sink(db: &Db) {
    let low = Sample {
        id: i64::MIN,
        small: Some(i16::MIN),
        money: "-9999999999.99".parse().ok(),
        ratio: Some(-2.2250738585072014e-308),
        flag: Some(false),
        flag_as_number: Some(false),
        words: Some(String::new()),
        tier: Some(Tier::Silver),
        list: Some(Json(Vec::new())),
        on_day: "1000-01-01".parse().ok(),
        at_time: Some(Time::midnight()),
        moment: "1969-12-31T23:59:59.001".parse().ok(),
        instant: "1900-01-01T00:00:00Z".parse().ok(),
    };
    let high = Sample {
        id: i64::MAX,
        small: Some(i16::MAX),
        money: "50.8".parse().ok(),
        ratio: Some(0.1 + 0.2),
        flag: Some(true),
        flag_as_number: Some(true),
        words: Some("João 😀".into()),
        tier: Some(Tier::Gold),
        list: Some(Json(vec!["a\"\\\n".into()])),
        on_day: "9999-12-31".parse().ok(),
        at_time: "23:59:59.999999".parse().ok(),
        moment: "2021-02-04T08:00:00".parse().ok(),
        instant: "2027-10-31T02:30:00.123456+02:00".parse().ok(),
    };
    assert_round_trips(db, &[low, Sample::default(), high]);
    assert_eq!(
        db.select("select money from sample where id > 0"),
        ["50.80"]
    );
}

fn awkward_text_is_stored_as_it_is(db: &Db) {
    let texts = [
        "it's",
        "\"",
        "\\",
        "\\\\'",
        "a\tb",
        "\\N",
        "\\.",
        "NULL",
        "{a,b}",
        "a\r\nb\n",
        " x ",
        "007",
        "1e3",
        ":id",
        "?",
        "'); drop table sample; --",
        "\u{1a}\u{8}\u{b}\u{c}",
        "\\x41",
        db.pick("a\0b", "", "a\0b"),
    ];
    assert_texts_round_trip(db, &texts);
}

fn dollar_signs_end_no_quote(db: &Db) {
    assert_texts_round_trip(db, &["$1", "$$); drop table sample; --", "$", "'\\\""]);
}

fn assert_texts_round_trip(db: &Db, texts: &[&str]) {
    let sample = |(id, text): (i64, &str)| Sample {
        id,
        words: Some(text.into()),
        ..Sample::default()
    };
    assert_round_trips(
        db,
        &(0..)
            .zip(texts.iter().copied())
            .map(sample)
            .collect::<Vec<_>>(),
    );
}

#[table("Order")]
#[derive(Debug, Clone, PartialEq)]
struct Special {
    #[key]
    group: String,
    mood: String,
    document: Json<Vec<u8>>,
    flag: bool,
    wide: u64,
}

#[step(chunk = 1)]
fn pass_special(special: Special) -> Special {
    special
}

fn the_databases_own_types_pass_as_text(db: &Db) {
    db.run(db.pick(
        "create table `order` (`group` uuid primary key, Mood text, document json, flag boolean, wide text)",
        "create type mood as enum ('sad', 'glad'); create domain wide as numeric(20);
         create table \"order\" (\"group\" uuid primary key, \"Mood\" mood, document jsonb, flag boolean, wide wide)",
        "create table `Order` (`group` char(36) primary key, Mood enum('sad', 'glad'), document json, flag bit,
           wide bigint unsigned)",
    ));
    let special = |last: u8| Special {
        group: format!("00000000-0000-0000-0000-00000000000{last}"),
        mood: "glad".into(),
        document: Json(vec![1, last]),
        flag: last == 1,
        wide: u64::MAX,
    };
    let (specials, found) = ([special(1), special(2)], Collected::default());
    let query = db.pick(
        "select * from `order`",
        "select * from \"order\"",
        "select * from `Order`",
    );
    succeeds(
        db.steps(|job| pass_special::run(job, iter(specials.clone()), job.db()?.insert()))
            .run(),
    );
    succeeds(
        db.steps(|job| pass_special::run(job, iter(specials.clone()), job.db()?.upsert()))
            .run(),
    );
    succeeds(
        db.steps(|job| {
            pass_special::run(job, source::<Special>(job, query, Some(1))?, found.sink())
        })
        .run(),
    );
    assert_eq!(found.items(), specials);
}

fn a_value_that_is_not_text_is_one_bad_record(db: &Db) {
    use crate::support::{Item, pass_item};
    let Some(table) = db.pick(Some("name text"), None, Some("name blob")) else {
        return;
    };
    db.run(&format!("create table item (id int, {table}); insert into item values (1, 'a'), (2, x'ff'), (3, 'c')"));
    let read = |job: &Job| {
        pass_item::run(
            job,
            source::<Item>(job, "select * from item", None)?,
            stdout().delimited(),
        )
    };
    let outcome = succeeds(db.steps(read).skip_limit(1).run());
    assert_eq!(outcome.stdout, "1,a\n3,c\n");
    assert_mentions(
        skips(&outcome)[0],
        &["row id=2", "field `name`", "not UTF-8"],
    );
}
