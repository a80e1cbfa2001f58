//! Kills the program at random moments, and restarts the server under it. `scripts/soak` runs this,
//! on servers of its own.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::process::{Launch, Process, wait_until};
use crate::site::{Db, SHORT_LEASE, Site, counts};
use crate::workload::{Kind, Workload};

const KILLS_PER_SERVER_RESTART: u64 = 25;

#[test]
#[ignore = "run scripts/soak"]
fn sqlite() {
    soak(Db::Sqlite);
}

#[test]
#[ignore = "run scripts/soak"]
fn postgres() {
    soak(Db::Postgres);
}

#[test]
#[ignore = "run scripts/soak"]
fn mysql() {
    soak(Db::MySql);
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} isn't set; run scripts/soak"))
}

fn soak(db: Db) {
    let [kills, seed] =
        ["BATCH_SOAK_KILLS", "BATCH_SOAK_SEED"].map(|name| setting(name).parse::<u64>().unwrap());
    for (kind, kills) in [
        (Kind::PointSheets, kills.div_ceil(2)),
        (Kind::Import, kills / 2),
    ] {
        let (site, clock) = (Site::on(db), Instant::now());
        let work = Workload::prepare(&site, kind, 0.5);
        let mut soak = Soak {
            site,
            work,
            random: fastrand::Rng::with_seed(seed),
            tally: Tally::default(),
        };
        soak.run(kills);
        println!(
            "{db:?}, {kind:?}, {} items, {:.0?}: {:?}",
            soak.work.items,
            clock.elapsed(),
            soak.tally
        );
    }
}

#[derive(Debug, Default)]
struct Tally {
    kills: u64,
    /// The kills after which some items were committed, but not all.
    midway: u64,
    server_restarts: u64,
    instances_checked: u64,
}

struct Soak {
    site: Site,
    work: Workload,
    random: fastrand::Rng,
    tally: Tally,
}

impl Soak {
    fn run(&mut self, kills: u64) {
        let clock = Instant::now();
        self.launch(true).run().exits(0);
        let mut longest_life = clock.elapsed() / 3;
        self.check();
        while self.site.db != Db::Sqlite
            && self.tally.server_restarts * KILLS_PER_SERVER_RESTART < kills
        {
            self.restart_the_server_under_an_instance();
            self.check();
        }
        while self.tally.kills < kills {
            let launches = self.kill_until_complete(kills, longest_life);
            self.check();
            // The machine's load changes, and a few launches an instance reach every phase.
            longest_life = longest_life.mul_f64(if launches > 5 { 1.2 } else { 0.8 });
        }
    }

    fn launch(&self, is_new: bool) -> Command {
        let mut command = self.site.command(&self.work.words);
        command.envs(SHORT_LEASE).args(is_new.then_some("--again"));
        command
    }

    /// Returns the number of launches that one instance took.
    fn kill_until_complete(&mut self, most_kills: u64, longest_life: Duration) -> u32 {
        let earlier = self.site.last_run()["id"].clone();
        let (mut is_new, mut launches) = (true, 0);
        loop {
            launches += 1;
            let mut process = self.launch(is_new).start();
            if self.tally.kills < most_kills {
                // Timed from the start alone, most kills would hit the wait for the lease.
                if self.random.bool() {
                    self.await_rows(&mut process, self.work.rows_stored(&self.site) + 1);
                }
                let (clock, life) = (Instant::now(), longest_life.mul_f64(self.random.f64()));
                wait_until(|| clock.elapsed() >= life || !process.is_running());
                process.kill();
            }
            let ended = process.finish();
            if ended.code.is_some() {
                ended.exits(0);
                return launches;
            }
            let run = self.site.last_run();
            is_new = run["id"] == earlier;
            let committed = if is_new { 0 } else { counts(&run)[0] };
            self.tally.kills += 1;
            self.tally.midway += u64::from((1..self.work.items).contains(&committed));
            if !is_new && run["status"] == "COMPLETED" {
                return launches;
            }
        }
    }

    /// The job must ride it out by itself.
    fn restart_the_server_under_an_instance(&mut self) {
        let mut process = self.launch(true).start();
        let rows = self.random.u64(1..self.work.items / 2);
        self.await_rows(&mut process, rows);
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/databases");
        let mut restart = Command::new(script);
        restart.args(["restart", &format!("{:?}", self.site.db).to_lowercase()]);
        // The script takes longer to strike than the job has left, so the job waits for it.
        process.signal("STOP");
        let mut restarting = restart
            .env("BATCH_DATABASES_DIR", setting("BATCH_SOAK_DIR"))
            .start();
        wait_until(|| {
            !restarting.is_running() || self.site.run("history --limit 0").code != Some(0)
        });
        self.tally.server_restarts += u64::from(process.is_running());
        process.signal("CONT");
        restarting.finish().exits(0);
        process.finish().exits(0);
    }

    fn await_rows(&self, process: &mut Process, rows: u64) {
        wait_until(|| self.work.rows_stored(&self.site) >= rows || !process.is_running());
    }

    fn check(&mut self) {
        self.work.check(&self.site);
        self.work.clear(&self.site);
        self.tally.instances_checked += 1;
    }
}
