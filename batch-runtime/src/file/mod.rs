//! Files as sources and sinks, whatever their format: names, encodings, positions and part files.

pub(crate) mod input;
pub(crate) mod output;

pub use input::{FileBlock, FileReader, Input, from_file, from_files};
pub use output::{
    FileSummary, Format, Label, LineEnd, Output, Prepare, ToFile, ToStdout, WriteAs, stdout,
    to_file,
};

use encoding_rs::Encoding;

use crate::error::{Error, Result};

/// The library follows browsers, to which ASCII is another name of windows-1252.
fn names_ascii(label: &str) -> bool {
    ["ascii", "us-ascii", "ansi_x3.4-1968"].contains(&label.trim().to_lowercase().as_str())
}

fn encoding_named(label: Option<&str>) -> Result<&'static Encoding> {
    let Some(label) = label else {
        return Ok(encoding_rs::UTF_8);
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::fatal(format_args!("unknown encoding {label:?}; names are such as \"utf-8\", \"windows-1252\" and \"utf-16le\""))
    })
}
