//! The names of a report's files.

use std::fmt::Write;
use std::path::Path;

use crate::error::{Error, Result};

const LONGEST_KEY: usize = 120;

pub(super) struct Names {
    pattern: String,
    pub is_keyed: bool,
    pub split: Option<u64>,
}

impl Names {
    pub fn new(path: &Path, keys: usize, split: Option<u64>) -> Result<Self> {
        let pattern = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let complaint = match (keys, split) {
            (2.., _) => "`per_key` can be given once; return the parts as one key",
            (_, Some(0)) => "`split` needs at least one record a file",
            (1, _) | (_, Some(_)) if !pattern.contains("{}") => {
                "the file's name needs a `{}`, for its key or number"
            }
            _ => {
                return Ok(Self {
                    pattern,
                    is_keyed: keys == 1,
                    split,
                });
            }
        };
        Err(Error::fatal(complaint).in_source(&path.display().to_string()))
    }

    pub fn of(&self, key: &str, number: u64) -> String {
        let distinction = match (self.is_keyed, self.split) {
            (false, None) => return self.pattern.clone(),
            (false, Some(_)) => number.to_string(),
            (true, None) => safe(key),
            (true, Some(_)) => format!("{}.{number}", safe(key)),
        };
        self.pattern.replace("{}", &distinction)
    }
}

/// A name that stays in its folder, isn't hidden or read as an option, and that no other key gets.
fn safe(key: &str) -> String {
    let mut name = String::new();
    for letter in key.chars() {
        if letter.is_alphanumeric() || letter == '_' || letter == '-' && !name.is_empty() {
            name.push(letter);
        } else {
            for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(name, "%{byte:02X}");
            }
        }
    }
    match name.len() {
        0 => "%".into(),
        1..=LONGEST_KEY => name,
        _ => {
            let start = &name[..name.floor_char_boundary(LONGEST_KEY - 33)];
            format!(
                "{start}~{:032x}",
                xxhash_rust::xxh3::xxh3_128(key.as_bytes())
            )
        }
    }
}
