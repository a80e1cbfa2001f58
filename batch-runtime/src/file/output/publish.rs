//! Giving finished files their names.

use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::part::Part;
use crate::disk;
use crate::engine::{Saved, restore, store};
use crate::error::{Context, Result};

const VERSION: u64 = 1;

/// Files that are complete and durable, but still hidden.
#[derive(Serialize, Deserialize)]
pub(super) struct Finished {
    /// The one file, or a folder that holds them under their final names.
    pub part: String,
    pub is_folder: bool,
    /// Each one's final name.
    pub files: Vec<(String, Stamp)>,
    /// What an earlier, longer run of split output left, and would pass for part of this one.
    pub outdated: Vec<String>,
}

/// Tells a file from the one that it replaces, which may well have the same length.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    length: u64,
    modified: Timestamp,
}

impl Stamp {
    fn of(file: &Metadata) -> std::io::Result<Self> {
        let modified = file.modified()?.try_into().map_err(std::io::Error::other)?;
        Ok(Self {
            length: file.len(),
            modified,
        })
    }
}

impl Finished {
    pub fn store(&self) -> Result<Saved> {
        store(self, VERSION)
    }
}

/// Gives a new file the permissions of the one that it will replace, and syncs it.
pub(super) fn seal(file: &File, replaced: &Path) -> std::io::Result<Stamp> {
    if let Ok(existing) = replaced.metadata() {
        file.set_permissions(existing.permissions())?;
    }
    file.sync_all()?;
    Stamp::of(&file.metadata()?)
}

/// Safe to repeat: a file that is no longer hidden has been renamed already.
pub(super) fn publish(part: &Part, finished: &Saved) -> Result<Vec<PathBuf>> {
    let finished: Finished = restore(finished, VERSION)?;
    let (hidden, mut published) = (part.folder.join(&finished.part), Vec::new());
    for (name, stamp) in &finished.files {
        let from = if finished.is_folder {
            hidden.join(name)
        } else {
            hidden.clone()
        };
        let to = part.folder.join(name);
        let stamp_of = |path: &Path| path.metadata().and_then(|file| Stamp::of(&file)).ok();
        // A part that was put back from a copy has another time.
        if stamp_of(&from).is_some_and(|found| found.length == stamp.length) {
            std::fs::rename(&from, &to).on_path("write", &to)?;
        } else if from.exists() || stamp_of(&to) != Some(*stamp) {
            return Err("its part file is missing or has changed; abandon the run")
                .on_path("write", &to);
        }
        published.push(if to == part.destination {
            part.shown.clone()
        } else {
            part.shown.with_file_name(name)
        });
    }
    finished
        .outdated
        .iter()
        .try_for_each(|name| disk::remove(&part.folder.join(name)))?;
    disk::sync_folder(&part.folder)?;
    Ok(published)
}
