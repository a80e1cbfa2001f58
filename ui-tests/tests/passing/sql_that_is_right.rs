use batch_runtime::prelude::*;
use batch_runtime::sql::{Select, Statement};

#[table]
struct Employee<'a> {
    #[key]
    id: i64,
    name: &'a str,
    #[field(default, column = "NickName")]
    alias: String,
}

#[table("punch")]
struct NewPunch {
    employee_id: i64,
    punched_at: DateTime,
}

#[row]
struct Punch {
    punched_at: DateTime,
    note: Option<String>,
}

#[group]
struct Attendance<'a> {
    employee: Employee<'a>,
    punches: Vec<Punch>,
}

#[test]
fn a_detail_may_be_on_the_empty_side_of_a_join() {
    let _: Select<Attendance<'static>> = sql!(
        Attendance,
        "select * from employee left join punch on id = employee_id"
    );
}

#[test]
fn values_are_named_or_taken_from_fields() {
    let (least, name) = (1, String::from("Ana"));
    let _: Select<Employee<'static>> = sql!(
        Employee<'_>,
        "select * from employee where id > :least and id < :most and name = :name and nickname <> ':no'",
        least,
        most = least + 1,
        name,
    );
    let _: Statement<NewPunch> = sql!(
        NewPunch,
        "update punch set note = :name where employee_id = :employee_id",
        name
    );
    let _: Statement = sql!("delete from punch where note::text = 'a' -- :nothing");
}

#[test]
fn what_cannot_be_followed_is_left_to_the_database() {
    let _: Select<Punch> = sql!(Punch, "select * from punches_of(7)");
    let _: Select<Punch> = Select::unchecked(format!("select * from punch_{}", 2021));
}
