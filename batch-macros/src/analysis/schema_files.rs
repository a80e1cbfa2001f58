//! Finds and reads the files that a crate names as its schema.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs, io};

use toml::de::{DeTable, DeValue};

use super::Schema;

/// Enough for a folder a release with a folder a migration, and an end to a loop of links.
const DEEPEST_FOLDER: usize = 4;

type Sources = Vec<(PathBuf, String)>;

thread_local! {
    // An editor keeps the process alive across edits, so an entry holds only for the same text.
    static PARSED: RefCell<HashMap<PathBuf, (Sources, Rc<Schema>)>> = RefCell::default();
}

/// The calling crate's schema, or `None` if it points at none.
pub(crate) fn crate_schema() -> Result<Option<Rc<Schema>>, String> {
    let root = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| ".".into());
    let chosen = env::var_os("BATCH_SCHEMA").filter(|path| !path.is_empty());
    load(Path::new(&root), chosen.map(PathBuf::from))
}

pub(super) fn load(root: &Path, chosen: Option<PathBuf>) -> Result<Option<Rc<Schema>>, String> {
    let root = std::path::absolute(root).map_err(|error| unreadable(root, &error))?;
    let manifest = Some(root.join("Cargo.toml")).filter(|path| path.is_file());
    let paths = match (chosen, &manifest) {
        (Some(path), _) => vec![path],
        (None, Some(manifest)) => declared_paths(&read(manifest)?)?,
        (None, None) => Vec::new(),
    };
    if paths.is_empty() {
        return Ok(None);
    }
    let mut sources = Sources::new();
    for path in paths.iter().map(|path| root.join(path)) {
        let files = if path.is_dir() {
            migrations(&path, DEEPEST_FOLDER)?
        } else {
            vec![path.clone()]
        };
        if files.is_empty() {
            return Err(format!(
                "the schema folder `{}` has no .sql files; add one or correct the path",
                path.display()
            ));
        }
        for file in files {
            let text = read(&file)?;
            sources.push((file, text));
        }
    }
    PARSED.with_borrow_mut(|parsed| {
        if let Some((_, schema)) = parsed.get(&root).filter(|(known, _)| *known == sources) {
            return Ok(Some(Rc::clone(schema)));
        }
        let mut schema = Schema::default();
        schema.files.extend(manifest);
        for (file, text) in &sources {
            schema.run(text).map_err(|error| {
                format!(
                    "the schema file `{}` has a mistake: {error}",
                    file.display()
                )
            })?;
            schema.files.push(file.clone());
        }
        let schema = Rc::new(schema);
        parsed.insert(root, (sources, Rc::clone(&schema)));
        Ok(Some(schema))
    })
}

fn read(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
    Ok(String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .to_owned())
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!(
        "can't read the schema at `{}` ({}); point `schema` under `[package.metadata.batch]`, or \
         BATCH_SCHEMA, at a .sql file or a folder of migrations, relative to Cargo.toml",
        path.display(),
        error.kind()
    )
}

fn declared_paths(manifest: &str) -> Result<Vec<PathBuf>, String> {
    let table = DeTable::parse(manifest)
        .map_err(|error| format!("can't read Cargo.toml: {}", error.message()))?;
    let manifest = DeValue::Table(table.into_inner());
    let setting = ["package", "metadata", "batch", "schema"]
        .into_iter()
        .try_fold(&manifest, |value, key| Some(value.get(key)?.get_ref()));
    let values = match setting {
        Some(DeValue::Array(values)) => values.iter().map(|value| value.get_ref()).collect(),
        other => Vec::from_iter(other),
    };
    let paths: Option<_> = values
        .iter()
        .map(|value| value.as_str().map(PathBuf::from))
        .collect();
    paths.ok_or_else(|| {
        "`schema` under `[package.metadata.batch]` must be a path or an array of paths; write \
         `schema = \"schema.sql\"`"
            .into()
    })
}

fn migrations(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, String> {
    let list = || -> io::Result<Vec<_>> {
        let named = |entry: fs::DirEntry| {
            (
                entry.file_name().to_string_lossy().to_lowercase(),
                entry.path(),
            )
        };
        fs::read_dir(folder)?
            .map(|entry| entry.map(named))
            .collect()
    };
    let mut entries = list().map_err(|error| unreadable(folder, &error))?;
    entries.retain(|(name, _)| !name.starts_with('.'));
    entries.sort_by_cached_key(|(name, _)| (version(name), name.clone()));
    let mut files = Vec::new();
    for (name, path) in &entries {
        // `U2__x` undoes `V2__x` in Flyway; with no such twin it is a forward migration of refinery.
        let is_twin =
            |(other, _): &(String, _)| other.starts_with('v') && version(other) == version(name);
        let is_undo = name == "down.sql"
            || name.ends_with(".down.sql")
            || name.starts_with('u') && entries.iter().any(is_twin);
        if path.is_dir() && depth > 0 {
            files.extend(migrations(path, depth - 1)?);
        } else if name.ends_with(".sql") && !is_undo {
            files.push(path.clone());
        }
    }
    Ok(files)
}

/// A sort key of runs of letters, each with the number after it: `v1.2__x` comes before `v1.10__x`.
fn version(name: &str) -> Vec<(String, u128)> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let name = name.trim_end_matches(".sql");
    let name = name
        .strip_prefix(['v', 'u'])
        .filter(|rest| rest.starts_with(is_digit))
        .unwrap_or(name);
    let mut rest = name.split("__").next().unwrap_or(name);
    let mut key = Vec::new();
    while !rest.is_empty() {
        let (letters, tail) = rest.split_at(rest.find(is_digit).unwrap_or(rest.len()));
        rest = tail.trim_start_matches(is_digit);
        let number = tail[..tail.len() - rest.len()].parse().unwrap_or(0);
        key.push((letters.trim_matches(['.', '_', '-']).to_owned(), number));
    }
    key
}
