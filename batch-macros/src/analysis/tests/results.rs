use super::{analyse, sample, summary};

#[test]
fn classes_and_nulls_follow_the_query() {
    let schema = sample();
    let joined = "from employee e left join punch p on p.employee_id = e.id";
    for (sql, expected) in [
        (
            "select * from client",
            "email:Text name:Text nickname:Text? age:Integer? salary:Decimal?",
        ),
        ("select * from adult", "email:Text name:Text age:Integer"),
        (
            &format!("select name, date, note {joined}"),
            "name:Text date:DateTime^ note:Text?",
        ),
        (
            &format!("select date, note {joined} where p.id is not null"),
            "date:DateTime note:Text?",
        ),
        (
            &format!("select date {joined} where p.id is null"),
            "date:DateTime^",
        ),
        (
            &format!("select d from (select date as d {joined}) x"),
            "d:DateTime^",
        ),
        (
            "select name, date from employee right join punch using (id)",
            "name:Text^ date:DateTime",
        ),
        (
            "select id, name, date from employee full join punch using (id)",
            "id:Integer name:Text^ date:DateTime^",
        ),
        (
            "select * from employee natural join client",
            "name:Text age:Integer id:Integer email:Text nickname:Text? salary:Decimal?",
        ),
        (
            "select c.age from client c join employee e on e.age = c.age",
            "age:Integer",
        ),
        (
            "select age, nickname from client where age > 1 or nickname is not null",
            "age:Integer? nickname:Text?",
        ),
        (
            "select age from client where (age = 1 or age = 2) and name > ''",
            "age:Integer",
        ),
        (
            "select coalesce(nickname, name) as a, coalesce(age, age) as b from client",
            "a:Text b:Integer?",
        ),
        (
            "select case when age is null then 0 else age end as a, case when age > 1 then name end as b from client",
            "a:Integer b:Text?",
        ),
        (
            "select cast(age as text) as a, age + 1 as b, name || 'x' as c from client",
            "a:Text? b:Integer? c:Text",
        ),
        (
            "select count(*), max(date) as last from punch",
            "count:Integer last:DateTime?",
        ),
        (
            "select max(date) as last, min(note) as n from punch group by employee_id",
            "last:DateTime n:Text?",
        ),
        (
            "select (select max(date) from punch where employee_id = e.id) as last from employee e",
            "last:DateTime?",
        ),
        (
            "select name from client union select note from punch",
            "name:Text?",
        ),
        (
            "with c(a, b) as (select name, age from client) select * from c",
            "a:Text b:Integer?",
        ),
    ] {
        let analysis = analyse(sql, Some(&schema)).unwrap();
        assert_eq!(
            (
                summary(&analysis.columns, false).as_str(),
                analysis.complete
            ),
            (expected, true),
            "{sql}"
        );
    }
}

#[test]
fn without_a_schema_only_names_are_known() {
    for (sql, columns, is_query, complete, ordered) in [
        (
            "select t.a, null as b, 1 c from t order by a;",
            "a:Unknown b:Unknown c:Unknown",
            true,
            true,
            true,
        ),
        (
            "select \"a\" from t order by a limit 1",
            "a:Unknown",
            true,
            true,
            false,
        ),
        ("select a, * from t", "a:Unknown", true, false, false),
        (
            "select * from (select a from t order by a) x",
            "a:Unknown",
            true,
            true,
            false,
        ),
        ("select `a` from t", "a:Unknown", true, true, false),
        (
            "select a from t where a sounds like b",
            "",
            true,
            false,
            false,
        ),
        (
            "with x as (select 1) delete from t returning a",
            "a:Unknown",
            false,
            true,
            false,
        ),
        ("update t set a = :a", "", false, true, false),
        ("call tidy(:day)", "", false, false, false),
    ] {
        let found = analyse(sql, None).unwrap();
        assert_eq!(
            (
                summary(&found.columns, false).as_str(),
                found.is_query,
                found.complete,
                found.ordered
            ),
            (columns, is_query, complete, ordered),
            "{sql}"
        );
    }
}
