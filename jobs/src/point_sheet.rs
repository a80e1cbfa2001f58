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

/// One employee's month: a row of the table, and a page of the report.
#[table("point_sheet")]
struct PointSheet<'a> {
    #[key]
    employee_id: i64,
    #[key]
    year: i16,
    #[key]
    month: i8,
    registry_points: Json<BTreeMap<Date, Vec<String>>>,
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
fn make_sheets(attendance: Attendance<'_>) -> Vec<Sheet<'_>> {
    let Attendance {
        employee: Employee { registration, name },
        mut punches,
    } = attendance;
    if punches.is_empty() {
        return vec![Sheet::Missing(Absentee { registration })];
    }
    punches.sort_by_key(|punch| punch.date);
    let mut sheets = Vec::new();
    for in_month in punches.chunk_by(|a, b| month_of(a) == month_of(b)) {
        let mut days = BTreeMap::<Date, Vec<String>>::new();
        for Punch { date } in in_month {
            days.entry(date.date()).or_default().push(format!(
                "{:02}:{:02}",
                date.hour(),
                date.minute()
            ));
        }
        let (year, month) = month_of(&in_month[0]);
        sheets.push(Sheet::Filled(PointSheet {
            employee_id: registration,
            year,
            month,
            registry_points: Json(days),
            name,
        }));
    }
    sheets
}

fn month_of(punch: &Punch) -> (i16, i8) {
    (punch.date.year(), punch.date.month())
}

impl fmt::Display for PointSheet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{RULE}\nName: {}\nRegistration: {}",
            self.name, self.employee_id
        )?;
        writeln!(f, "Month: {:04}-{:02}", self.year, self.month)?;
        writeln!(f, "Date            In     Out      In     Out")?;
        for (day, times) in &self.registry_points.0 {
            writeln!(f, "{day}   {}", times.join("   "))?;
        }
        Ok(())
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
