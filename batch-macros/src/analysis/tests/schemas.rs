use super::{schema_of, summary};

fn table_t(script: &str) -> String {
    match schema_of(script).table("t") {
        Ok(Some(table)) => {
            let keys = table
                .unique_keys
                .iter()
                .map(|key| format!(" ({})", key.join(" ")));
            summary(&table.columns, true) + &keys.collect::<String>()
        }
        Ok(None) => "not followed".into(),
        Err(_) => "unknown".into(),
    }
}

#[test]
fn definitions_are_read_in_each_dialect() {
    for (script, expected) in [
        (
            "create table t (a integer primary key, b decimal_text(12,2) not null, c)",
            "a:Integer b:Decimal! c:Unknown? (a)",
        ),
        (
            "create table t (a integer primary key) without rowid",
            "a:Integer! (a)",
        ),
        (
            "create table t (a integer primary key autoincrement, b date unique)",
            "a:Integer b:Date? (a) (b)",
        ),
        (
            "create table public.t (a bigserial, b int generated always as identity, c timestamptz not null default now(), d int[], e double precision, f time, g boolean)",
            "a:Integer b:Integer c:DateTime d:Unknown? e:Float? f:Time? g:Bool?",
        ),
        (
            "# it's MySQL\ncreate table `t` (`a` int unsigned not null auto_increment, b text not null, primary key (a), unique key k (b(9)), key i (a)) engine=InnoDB",
            "a:Integer b:Text! (a) (b)",
        ),
        (
            "create table t (a int, b text); create unique index i on t (a, b); create unique index j on t (a) where b > ''; create unique index k on t (lower(b))",
            "a:Integer? b:Text? (a b)",
        ),
        (
            "create domain code as text not null default ''; create table t (a code)",
            "a:Unknown",
        ),
        (
            "create table u (a int not null); create view t (b) as select a from u",
            "b:Integer",
        ),
    ] {
        assert_eq!(table_t(script), expected, "{script}");
    }
}

#[test]
fn later_statements_change_a_table() {
    for (change, expected) in [
        (
            "alter table t add c date not null, drop column a",
            "b:Text? c:Date!",
        ),
        (
            "alter table t rename column a to z",
            "z:Integer! b:Text? (z)",
        ),
        (
            "alter table t alter b set not null, alter a drop not null",
            "a:Integer? b:Text (a)",
        ),
        (
            "alter table t alter b set not null, alter b drop default, alter a set default 1",
            "a:Integer b:Text! (a)",
        ),
        (
            "alter table t modify b date not null first",
            "b:Date! a:Integer! (a)",
        ),
        ("alter table t change a z real", "z:Float? b:Text? (z)"),
        (
            "alter table only t drop constraint t_a_key, add constraint k unique (b)",
            "a:Integer! b:Text? (b)",
        ),
        (
            "create unique index i on t (b); drop index i",
            "a:Integer! b:Text? (a)",
        ),
        (
            "create table n (c int); drop table t; alter table n rename to t",
            "c:Integer?",
        ),
        ("drop table t", "unknown"),
        ("alter table t disable keys", "a:Integer! b:Text? (a)"),
        (
            "create table if not exists t (c int); insert into t values (1, 'alter table t')",
            "a:Integer! b:Text? (a)",
        ),
        ("-- migrate:down\ndrop table t", "a:Integer! b:Text? (a)"),
        (
            "create trigger g before insert on t for each row execute function f()",
            "a:Integer b:Text? (a)",
        ),
        (
            "\ndelimiter $$\ncreate procedure p() begin if 1 then select 1; end if; drop table t; end$$\ndelimiter ;\nalter table t drop b",
            "a:Integer! (a)",
        ),
        (
            "copy t from stdin;\n1\tit's\n\\.\nalter table t drop b",
            "a:Integer! (a)",
        ),
        (
            "do $$ begin alter table t add c int; end $$",
            "not followed",
        ),
        (
            "alter table t add c int in a way that is new",
            "not followed",
        ),
        (
            "drop table t; create virtual table t using fts5(a, tokenize = 'porter')",
            "not followed",
        ),
        (
            "create table u (c int); drop table t; create table t (like u including all)",
            "not followed",
        ),
    ] {
        let script =
            format!("create table t (a int not null unique, b text default '');\n{change};");
        assert_eq!(table_t(&script), expected, "{change}");
    }
}

#[test]
fn only_a_table_that_surely_is_missing_is_an_error() {
    let schema = schema_of("create table sales.invoice (a int); create table \"Client\" (a int)");
    let lookup = |name| schema.table(name).map(|table| table.is_some());
    for known in ["invoice", "sales.invoice", "client", "public.\"Client\""] {
        assert_eq!(lookup(known), Ok(true), "{known}");
    }
    for possible in ["audit.invoice", "temp.scratch", "tmp_scratch", "pg_class"] {
        assert_eq!(lookup(possible), Ok(false), "{possible}");
    }
    assert_eq!(
        lookup("invoise"),
        Err("the schema has no table `invoise`; did you mean `invoice`?".into())
    );
}
