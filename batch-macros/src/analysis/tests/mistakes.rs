use super::{analyse, mistakes};

#[test]
fn syntax_errors_are_placed_and_explained() {
    let placeholder = "placeholders have names here; write `:name` instead of `?` or `$1`";
    for (sql, line, column, message) in [
        (
            "selct a from t",
            1,
            1,
            "no statement starts with `selct`; did you mean `select`?",
        ),
        (
            "select a, from t",
            1,
            9,
            "nothing stands between this comma and `from`; remove the comma",
        ),
        (
            "select a\n  form t",
            2,
            3,
            "`form` is not a keyword; did you mean `from`?",
        ),
        (
            "select * from (select a form t) x",
            1,
            25,
            "`form` is not a keyword; did you mean `from`?",
        ),
        (
            "select a from t wher a = 1",
            1,
            17,
            "`wher` is not a keyword; did you mean `where`?",
        ),
        (
            "create tabel t (a int)",
            1,
            8,
            "`tabel` is not a keyword; did you mean `table`?",
        ),
        (
            "select a from t where",
            1,
            17,
            "`where` is followed by the end of the statement; write the missing part after `where`",
        ),
        (
            "select a b c from t",
            1,
            12,
            "`c` doesn't belong here; look for a missing comma, operator or keyword before it",
        ),
        (
            "select max(a from t",
            1,
            11,
            "this `(` is never closed; add the missing `)`",
        ),
        (
            "select a) from t",
            1,
            9,
            "this `)` closes nothing; remove it or add the missing `(`",
        ),
        (
            "select 'a from t",
            1,
            8,
            "unterminated string literal; check the quotes",
        ),
        ("update t a = 1", 1, 12, "expected `set` but found `=`"),
        (
            "select 1; select 2",
            1,
            9,
            "a second statement follows this `;`; give each statement its own `sql!`",
        ),
        ("select a from t where a = ?", 1, 27, placeholder),
        ("select a from t where a = $1", 1, 27, placeholder),
        ("select a from t where a like ? limit 1", 1, 30, placeholder),
        ("insert into t values (?1, ?2)", 1, 23, placeholder),
    ] {
        let expected =
            format!("syntax error at line {line}, column {column} of the SQL: {message}");
        assert_eq!(analyse(sql, None).err(), Some(vec![expected]), "{sql}");
    }
}

#[test]
fn an_unknown_column_is_found_in_any_clause() {
    for sql in [
        "select nmae from client",
        "select `nmae` from client",
        "select nmae as nmae from client",
        "select c.nmae from client c",
        "select 1 from client where upper(nmae) = :name",
        "select 1 from client group by nmae",
        "select 1 from client group by age having max(nmae) > 'a'",
        "select 1 from client order by nmae",
        "select rank() over (partition by nmae) from client",
        "select 1 from client c join punch on c.nmae = note",
        "select 1 from client c where exists (select 1 from punch where note = c.nmae)",
        "with c as (select nmae from client) select * from c",
        "select 'a' union select nmae from client",
        "insert into client (email, nmae) values (:a, :b)",
        "insert into client (email, name) values (:a, :b) on conflict (email) do update set name = excluded.nmae",
        "insert into client (email, name) values (:a, :b) on duplicate key update nmae = 1",
        "update client set nmae = :name",
        "delete from client where nmae = :name",
        "delete from client returning nmae",
    ] {
        assert_eq!(
            mistakes(sql),
            ["there is no column `nmae` in `client`; did you mean `name`?"],
            "{sql}"
        );
        assert_eq!(analyse(sql, None).err(), None, "{sql}");
    }
}

#[test]
fn mistakes_against_the_schema_say_what_to_write() {
    for (sql, message) in [
        (
            "select a, b from clients",
            "the schema has no table `clients`; did you mean `client`?",
        ),
        (
            "select id from employee e, punch p",
            "column `id` is in both `e` and `p`; write `e.id` or `p.id`",
        ),
        (
            "select client.name from client c",
            "no table here goes by `client`; did you mean `c`?",
        ),
        (
            "select salary from adult",
            "there is no column `salary` in `adult`; the columns are `email`, `name` and `age`",
        ),
        (
            "select 1 from punch join employee using (employee_id)",
            "there is no column `employee_id` in `employee`; the columns are `id`, `name` and `age`",
        ),
        (
            "insert into punch (note) values (:note)",
            "the insert leaves out `employee_id` and `date`, which `punch` requires (not null, with no default); add a value for each",
        ),
        (
            "insert into client (email, name) values (:email)",
            "the insert lists 2 columns but gives 1 value; give one value for each column",
        ),
        (
            "insert into employee select * from client",
            "`employee` has 3 columns but the insert gives 5 values; list the columns, as in `insert into employee (a, b)`",
        ),
        (
            "insert into client values (:email)",
            "`client` has 5 columns but the insert gives 1 value; list the columns, as in `insert into client (a, b)`",
        ),
        (
            "insert into client (email, name) values (:a, :b) on conflict (name) do nothing",
            "`on conflict (name)` matches no primary key or unique constraint of `client`; write `on conflict (email)`",
        ),
    ] {
        assert_eq!(mistakes(sql), [message], "{sql}");
    }
}

#[test]
fn independent_mistakes_are_reported_once_each() {
    assert_eq!(
        mistakes("select nmae, emial from client order by nmae"),
        [
            "there is no column `nmae` in `client`; did you mean `name`?",
            "there is no column `emial` in `client`; did you mean `email`?"
        ]
    );
}
