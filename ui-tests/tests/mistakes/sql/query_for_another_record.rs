use batch_runtime::prelude::*;

#[row]
struct Employee {
    #[key]
    id: i32,
}

#[row]
struct Named {
    #[key]
    name: String,
}

#[step(chunk = 10)]
fn copy(employee: Employee) -> Employee {
    employee
}

fn run(job: &Job) -> Result {
    let names = job.db()?.query(sql!(Named, "select name from employee"));
    copy::run(job, names, discard())?;
    Ok(())
}

fn main() {}
