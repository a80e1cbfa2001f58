use std::collections::BTreeMap;
use std::fmt;

use batch_runtime::prelude::*;

use crate::model::banner;

const RULE: &str = "------------------------------------------";

#[row]
struct Employee<'a> {
    #[key]
    registration: i64,
    name: &'a str,
}

#[row]
struct Punch {
    date: DateTime,
}

/// An employee's consecutive rows of the query, as one item.
#[group]
struct Attendance<'a> {
    employee: Employee<'a>,
    punches: Vec<Punch>,
}

/// Each day's times, such as `08:00`.
type Days = BTreeMap<Date, Vec<String>>;

/// One employee's month: a row of the table, and a page of the report.
#[table("point_sheet")]
struct PointSheet<'a> {
    #[key]
    employee_id: i64,
    #[key]
    year: i16,
    #[key]
    month: i8,
    registry_points: Json<Days>,
    #[field(skip)]
    name: &'a str,
}

#[delimited]
struct Absentee {
    registration: i64,
}

#[classify]
enum Sheet<'a> {
    Filled(PointSheet<'a>),
    Missing(Absentee),
}

#[step(chunk = 10, threads = auto)]
fn make_sheets(mut attendance: Attendance<'_>) -> Vec<Sheet<'_>> {
    let Employee { registration, name } = attendance.employee;
    if attendance.punches.is_empty() {
        return vec![Sheet::Missing(Absentee { registration })];
    }
    attendance.punches.sort_by_key(|punch| punch.date);
    let mut months = BTreeMap::<(i16, i8), Days>::new();
    for Punch { date } in attendance.punches {
        let days = months.entry((date.year(), date.month())).or_default();
        let time = date.strftime("%H:%M").to_string();
        days.entry(date.date()).or_default().push(time);
    }
    let sheet = |((year, month), days)| PointSheet {
        employee_id: registration,
        year,
        month,
        registry_points: Json(days),
        name,
    };
    months.into_iter().map(sheet).map(Sheet::Filled).collect()
}

impl fmt::Display for PointSheet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{RULE}\nName: {}", self.name)?;
        writeln!(f, "Registration: {}", self.employee_id)?;
        writeln!(f, "Month: {:04}-{:02}", self.year, self.month)?;
        writeln!(f, "Date            In     Out      In     Out")?;
        let mut days = self.registry_points.0.iter();
        days.try_for_each(|(day, times)| writeln!(f, "{day}   {}", times.join("   ")))
    }
}

/// Builds each employee's monthly point sheets, and lists the employees without any.
#[job(repeatable)]
pub fn point_sheet_job(
    job: &Job,
    #[param(default = "files/output")] output_dir: PathBuf,
) -> Result {
    let db = job.db()?;
    let attendance = sql!(
        Attendance,
        "select registration, name, date
         from employee left join point_registry on registration = employee_id"
    );
    let report = to_file(output_dir.join("pointSheet.txt"))
        .text()
        .header(|file| banner("POINT SHEETS", file))
        .footer(|file| format!("{RULE}\nSheets: {}", file.count));
    let routes = SheetRoutes {
        filled: (db.upsert(), report),
        missing: to_file(output_dir.join("employeeWithoutPointSheet.txt")).delimited(),
    };
    make_sheets::run(job, db.query(attendance), routes)?;
    Ok(())
}
