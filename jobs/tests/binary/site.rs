//! A folder and a database for the program to work in.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use batch_runtime::testing::Sandbox;
use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Ended, Launch};

/// For a launch that is to be replaced. All others get one that no load makes them miss.
pub const SHORT_LEASE: [(&str, &str); 1] = [("BATCH_LEASE", "100ms")];
const DEFAULT_DATABASE: &str = "files/app.db";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Db {
    Sqlite,
    Postgres,
    MySql,
}

pub struct Site {
    pub db: Db,
    pub sandbox: Sandbox,
    /// None for the default database.
    pub url: Option<String>,
    /// Holds a link to the program, which a build might otherwise replace halfway through a test.
    bin: TempDir,
}

impl Site {
    /// An empty folder.
    pub fn new() -> Self {
        Self::of(Db::Sqlite, Sandbox::new().unwrap(), None)
    }

    /// With the sample tables.
    pub fn on(db: Db) -> Self {
        let site = Self::without_tables(db);
        site.run("setupJob").exits(0);
        site.run("purge --older-than 0s").exits(0);
        site
    }

    pub fn without_tables(db: Db) -> Self {
        let (variable, own_name) = match db {
            Db::Sqlite => return Self::new(),
            Db::Postgres => ("BATCH_TEST_POSTGRES_URL", "select current_database()"),
            Db::MySql => ("BATCH_TEST_MYSQL_URL", "select database()"),
        };
        let server = std::env::var(variable).expect(variable);
        let sandbox = Sandbox::on(&server).unwrap();
        let (address, options) = server.split_once('?').unwrap_or((&server, ""));
        let (host, _) = address.rsplit_once('/').unwrap();
        let url = format!("{host}/{}?{options}", sandbox.rows(own_name).unwrap()[0]);
        Self::of(db, sandbox, Some(url))
    }

    fn of(db: Db, sandbox: Sandbox, url: Option<String>) -> Self {
        let bin = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let site = Self {
            db,
            sandbox,
            url,
            bin,
        };
        std::fs::hard_link(env!("CARGO_BIN_EXE_jobs"), site.program()).unwrap();
        site
    }

    fn program(&self) -> PathBuf {
        self.bin.path().join("jobs")
    }

    pub fn command(&self, words: &str) -> Command {
        self.prepared(Command::new(self.program()), words)
    }

    /// As on a disk that is full once any file has this size.
    pub fn run_with_file_limit(&self, words: &str, kibibytes: usize) -> Ended {
        let script = format!(r#"trap '' XFSZ; ulimit -f {kibibytes}; exec "$0" "$@""#);
        let mut shell = Command::new("bash");
        shell.args(["-c", &script]).arg(self.program());
        self.prepared(shell, words).run()
    }

    fn prepared(&self, mut command: Command, words: &str) -> Command {
        command
            .args(words.split_whitespace())
            .current_dir(self.sandbox.path(""))
            .stdin(Stdio::null())
            .env_clear()
            .env("BATCH_LEASE", "60s")
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(self.url.as_ref().map(|url| ("DATABASE_URL", url)));
        command
    }

    pub fn run(&self, words: &str) -> Ended {
        self.command(words).run()
    }

    pub fn write(&self, name: &str, text: &str) {
        self.sandbox.write(name, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        self.sandbox.read(name).unwrap()
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = self.sandbox.path(folder).read_dir().into_iter().flatten();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn rows(&self, query: &str) -> Vec<String> {
        self.connected(|| self.sandbox.rows(query).unwrap())
    }

    pub fn count(&self, table: &str) -> u64 {
        self.rows(&format!("select count(*) from {table}"))[0]
            .parse()
            .unwrap()
    }

    pub fn execute(&self, script: &str) {
        self.connected(|| self.sandbox.execute(script).unwrap());
    }

    /// SQLite's file isn't kept open, so that after a kill the program has to recover it itself.
    fn connected<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.db != Db::Sqlite {
            return work();
        }
        let file = self.sandbox.path(DEFAULT_DATABASE);
        self.sandbox
            .execute(&format!("attach '{}' as app", file.display()))
            .unwrap();
        let outcome = work();
        self.sandbox.execute("detach app").unwrap();
        outcome
    }

    /// Null if there is none.
    pub fn last_run(&self) -> Value {
        self.run("history --json --limit 1").json()[0].clone()
    }

    /// Newest first.
    pub fn statuses(&self) -> Vec<String> {
        let runs = self.run("history --json").json();
        each(&runs, "status")
    }
}

/// One text field of each object in an array.
pub fn each(array: &Value, field: &str) -> Vec<String> {
    let objects = array.as_array().unwrap().iter();
    objects
        .map(|object| object[field].as_str().unwrap().to_owned())
        .collect()
}

/// What a run's first step has read, written, filtered and skipped.
pub fn counts(run: &Value) -> [u64; 4] {
    ["read", "written", "filtered", "skipped"]
        .map(|name| run["steps"][0][name].as_u64().unwrap_or(0))
}

/// A client file with a header row, and a client of each age.
pub fn clients_aged(ages: &[&str]) -> String {
    let rows = ages
        .iter()
        .zip(1..)
        .map(|(age, n)| format!("Lia,L,{age},c{n}@example.com,50.80\n"));
    rows.fold(
        "name,nickname,age,email,salary_range\n".into(),
        |file, row| file + &row,
    )
}
