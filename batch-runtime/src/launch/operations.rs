//! What an operator does to runs, which may reach beyond the repository.

use crate::db::Database;
use crate::disk;
use crate::engine::{forget_instance, stored_counts};
use crate::error::{Error, ErrorKind, Result};
use crate::job::{RunRecord, Settings, Status};
use crate::repository::{Filter, Repository};

pub(crate) struct Operations {
    pub repository: Repository,
    settings: Settings,
}

impl Operations {
    pub fn open(settings: Settings) -> Result<Self> {
        let database = settings
            .repository
            .clone()
            .map_or_else(|| settings.databases.named(""), Ok)?;
        Ok(Self {
            repository: Repository::open(database)?,
            settings,
        })
    }

    pub fn history(&self, filter: &Filter<'_>) -> Result<Vec<RunRecord>> {
        Ok(self
            .repository
            .history(filter)?
            .into_iter()
            .map(|run| self.with_checkpoints(run))
            .collect())
    }

    pub fn run(&self, id: i64) -> Result<RunRecord> {
        self.repository
            .run(id)
            .map(|run| self.with_checkpoints(run))
    }

    /// A step that hasn't ended has its counts only in its checkpoint.
    fn with_checkpoints(&self, mut run: RunRecord) -> RunRecord {
        for step in run
            .steps
            .iter_mut()
            .filter(|step| step.status == Status::Running)
        {
            let database = self.holder(step.data_source.as_deref());
            let stored =
                database.and_then(|database| stored_counts(&database, &run.instance, &step.name));
            step.counts = stored.ok().flatten().unwrap_or(step.counts);
            if run.status != Status::Running {
                step.status = Status::Failed;
            }
        }
        run
    }

    pub fn stop(&self, id: i64) -> Result {
        match self.repository.run(id)?.status {
            Status::Running => self.repository.request_stop(id),
            status => Err(Error::of(
                ErrorKind::Refused,
                format_args!("run {id} isn't running: it is {}", status.as_str()),
            )),
        }
    }

    pub fn abandon(&self, id: i64) -> Result {
        let run = self.repository.run(id)?;
        self.repository
            .abandon(&run.fingerprint, &run.instance, &run.job)?;
        self.remove_parts(&run.instance)?;
        self.remove_checkpoints(&run.instance)
    }

    pub fn remove_parts(&self, instance: &str) -> Result {
        for prefix in self.repository.traces(instance)?.scratch {
            disk::starting_with(&prefix)?
                .iter()
                .try_for_each(|part| disk::remove(part))?;
        }
        Ok(())
    }

    pub fn remove_checkpoints(&self, instance: &str) -> Result {
        let sources = self.repository.traces(instance)?.data_sources;
        sources
            .iter()
            .try_for_each(|source| forget_instance(&self.holder(source.as_deref())?, instance))
    }

    fn holder(&self, data_source: Option<&str>) -> Result<Database> {
        data_source.map_or_else(
            || Ok(self.repository.database.clone()),
            |name| self.settings.databases.named(name),
        )
    }
}
