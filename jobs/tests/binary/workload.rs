//! Long inputs with bad records, and what the jobs must make of them, worked out without the jobs.

use std::fmt::Write;

use crate::process::{Launch, Process, json_lines, wait_until};
use crate::site::{Db, SHORT_LEASE, Site, counts};

const RULE: &str = "------------------------------------------";
const SKIPPING: &str = "--skip-limit 1000000 --rejects out/rejects.jsonl";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// From a file to a table.
    Import,
    /// From a file to a file.
    Copy,
    /// From a query to a table and two files.
    PointSheets,
}

#[derive(Default)]
pub struct Workload {
    pub words: String,
    pub items: u64,
    /// The table that the job fills, its columns, and its rows.
    table: Option<(&'static str, &'static str)>,
    rows: Vec<String>,
    pub files: Vec<(&'static str, String)>,
    /// Each one's number and phase.
    rejects: Vec<String>,
}

impl Workload {
    /// Puts the input in place. At scale 1 a debug build takes about a second.
    pub fn prepare(site: &Site, kind: Kind, scale: f64) -> Self {
        let items = |usual: f64| (usual * scale) as u64;
        let mut work = match kind {
            Kind::Import => Self::import(site, items(40_000.0)),
            Kind::Copy => Self::copy(site, items(80_000.0)),
            Kind::PointSheets => Self::point_sheets(site, items(5_000.0)),
        };
        work.rows.sort();
        work
    }

    fn import(site: &Site, items: u64) -> Self {
        let mut work = Self {
            words: format!("importClientsJob input=in.csv {SKIPPING}"),
            items,
            table: Some(("client_import", "name, nickname, age, email, salary_range")),
            ..Self::default()
        };
        let mut input = String::from("name,nickname,age,email,salary_range\n");
        for n in 1..=items {
            let mut fields = client(n);
            if n % 997 == 0 {
                fields[2] = "old".into();
                work.reject(n, "read");
            } else if n % 2_503 == 0 {
                fields[2] = "201".into();
                work.reject(n, "write");
            } else {
                work.rows.push(fields.join("|"));
            }
            input += &(fields.join(",") + "\n");
        }
        site.write("in.csv", &input);
        work
    }

    fn copy(site: &Site, items: u64) -> Self {
        let input: String = (1..=items).map(|n| client(n).join(",") + "\n").collect();
        site.write("in.csv", &input);
        Self {
            words: format!("delimitedFileJob input=in.csv output_dir=out {SKIPPING}"),
            items,
            files: vec![("delimitedFile.txt", input.replace(',', ";"))],
            ..Self::default()
        }
    }

    fn point_sheets(site: &Site, items: u64) -> Self {
        let mut work = Self {
            words: format!("pointSheetJob output_dir=out {SKIPPING}"),
            items,
            table: Some(("point_sheet", "employee_id, year, month, registry_points")),
            ..Self::default()
        };
        // Each database stores something in a date column that is no date.
        let (schema, analyze, insert, no_date) = match site.db {
            Db::Sqlite => ("app.", "analyze", "insert", "soon"),
            Db::Postgres => ("", "analyze", "insert", "infinity"),
            Db::MySql => ("", "analyze table", "insert ignore", "0000-00-00"),
        };
        let (mut employees, mut punches) = (Vec::new(), Vec::new());
        let (mut report, mut absent) = (String::from("POINT SHEETS\n"), String::new());
        for n in 1..=items {
            employees.push(format!("({n}, 'Inês {n}')"));
            let mut punch =
                |time: &str| punches.push(format!("({}, {n}, '{time}')", punches.len()));
            if n % 11 == 0 {
                writeln!(absent, "{n}").unwrap();
                continue;
            }
            let (day, [first, last]) = (
                1 + n % 28,
                [8, 17].map(|hour| format!("{hour:02}:{:02}", n % 60)),
            );
            for month in [2, 1] {
                for time in [&last, &first] {
                    punch(&format!("2021-{month:02}-{day:02} {time}:00"));
                }
            }
            if n % 101 == 0 {
                punch(no_date);
                work.reject(n, "read");
            } else if n % 251 == 0 {
                work.reject(n, "write");
            } else {
                for month in [1, 2] {
                    let date = format!("2021-{month:02}-{day:02}");
                    work.rows.push(format!(
                        r#"{n}|2021|{month}|{{"{date}":["{first}","{last}"]}}"#
                    ));
                    writeln!(
                        report,
                        "{RULE}\nName: Inês {n}\nRegistration: {n}\nMonth: 2021-{month:02}"
                    )
                    .unwrap();
                    writeln!(
                        report,
                        "Date            In     Out      In     Out\n{date}   {first}   {last}"
                    )
                    .unwrap();
                }
            }
        }
        writeln!(report, "{RULE}\nSheets: {}", work.rows.len()).unwrap();
        work.files = vec![
            ("employeeWithoutPointSheet.txt", absent),
            ("pointSheet.txt", report),
        ];
        // Only an employee's second sheet is refused, so the first has to be withdrawn.
        site.execute(&format!(
            "delete from employee; delete from point_registry; drop table point_sheet;
             create table {schema}point_sheet (
                 employee_id integer not null, year integer not null, month integer not null,
                 registry_points text not null, primary key (employee_id, year, month),
                 check (employee_id % 251 <> 0 or month = 1))"
        ));
        for (table, rows) in [
            ("employee (registration, name)", employees),
            ("point_registry", punches),
        ] {
            for rows in rows.chunks(10_000) {
                site.execute(&format!("{insert} into {table} values {}", rows.join(",")));
            }
        }
        // With the statistics of an empty table, a server joins without the index.
        site.execute(&format!("{analyze} employee; {analyze} point_registry"));
        work
    }

    fn reject(&mut self, number: u64, phase: &str) {
        self.rejects.push(format!("{number} {phase:?}"));
    }

    /// Compares all that the newest run has left with what an undisturbed one must.
    #[track_caller]
    pub fn check(&self, site: &Site) {
        let (run, skipped) = (site.last_run(), self.rejects.len() as u64);
        assert_eq!(run["status"], "COMPLETED");
        assert_eq!(counts(&run), [self.items, self.items - skipped, 0, skipped]);
        if let Some((table, columns)) = self.table {
            let mut rows = site.rows(&format!("select {columns} from {table}"));
            rows.sort();
            assert_same(table, &rows, &self.rows);
        }
        for (name, expected) in &self.files {
            let text = site.read(&format!("out/{name}"));
            let is_dated = |&(at, line): &(usize, &str)| at == 1 && line.starts_with("Generated 2");
            let undated = text
                .split('\n')
                .enumerate()
                .filter(|line| !is_dated(line))
                .map(|(_, line)| line);
            assert_same(
                name,
                &Vec::from_iter(undated),
                &Vec::from_iter(expected.split('\n')),
            );
        }
        let rejects = json_lines(&site.read("out/rejects.jsonl"));
        let rejects = rejects
            .iter()
            .map(|reject| format!("{} {}", reject["number"], reject["phase"]));
        assert_same("the rejects", &Vec::from_iter(rejects), &self.rejects);
        let names = self
            .files
            .iter()
            .map(|(name, _)| *name)
            .chain(["rejects.jsonl"]);
        assert_eq!(site.files("out"), Vec::from_iter(names));
    }

    pub fn rows_stored(&self, site: &Site) -> u64 {
        self.table.map_or(0, |(table, _)| site.count(table))
    }

    /// Removes what the job has written.
    pub fn clear(&self, site: &Site) {
        self.table
            .inspect(|(table, _)| site.execute(&format!("delete from {table}")));
        std::fs::remove_dir_all(site.sandbox.path("out")).unwrap();
    }
}

fn client(n: u64) -> [String; 5] {
    [
        format!("João {n}"),
        "Jão".into(),
        (18 + n % 60).to_string(),
        format!("c{n}@example.com"),
        format!("{n}.{:02}", n % 100),
    ]
}

/// Shows the first difference, where `assert_eq!` would show megabytes.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(what: &str, found: &[T], expected: &[T]) {
    for at in 0..found.len().max(expected.len()) {
        assert_eq!(found.get(at), expected.get(at), "entry {at} of {what}");
    }
}

/// A job under SIGSTOP that has committed some of its items, but not all.
pub struct Paused {
    pub process: Process,
    pub site: Site,
    pub work: Workload,
}

impl Paused {
    pub fn midway(db: Db, kind: Kind) -> Self {
        Self::when(db, kind, |_| true)
    }

    /// If the job gets to its end first, the machine is fast, and a longer one is tried.
    pub fn when(db: Db, kind: Kind, condition: impl Fn(&Site) -> bool) -> Self {
        for scale in [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0] {
            let site = Site::on(db);
            let work = Workload::prepare(&site, kind, scale);
            let mut process = site.command(&work.words).envs(SHORT_LEASE).start();
            let committed = || counts(&site.last_run())[0];
            wait_until(|| committed() > 0 || !process.is_running());
            while process.is_running() && committed() < work.items * 3 / 4 {
                process.signal("STOP");
                if condition(&site) && committed() < work.items * 3 / 4 {
                    return Self {
                        process,
                        site,
                        work,
                    };
                }
                process.signal("CONT");
            }
            process.finish().exits(0);
        }
        panic!("the job was never caught midway");
    }
}

/// Writes a mixed file of which `multipleFormatsFileJob` prints megabytes. Returns the command, and
/// the number of items.
pub fn long_print(site: &Site) -> (&'static str, u64) {
    let (items, name) = (4_000, "x".repeat(1_000));
    let lines = (1..=items).map(|n| format!("0,{name},L,30,c{n}@example.com,1.00\n"));
    site.write("mixed.txt", &String::from_iter(lines));
    (
        "multipleFormatsFileJob input=mixed.txt --chunk 10 --threads 1",
        items,
    )
}
