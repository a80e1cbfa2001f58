//! The csv-spectrum set (maxogden/csv-spectrum), which is not part of this repository.

use batch_runtime::prelude::*;
use serde::Deserialize;

use crate::support::*;

macro_rules! any_of_these_columns {
    ($($column:ident)+) => {
        #[delimited(header_row)]
        #[derive(Debug, Clone, PartialEq, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Columns {
            $(#[field(default)] $column: String,)+
        }
    };
}

any_of_these_columns!(a b c key val first last address city zip);

#[test]
#[ignore = "needs BATCH_TEST_DATA, a folder that holds csv-spectrum"]
fn csv_spectrum_reads_as_its_json() {
    let data = std::env::var_os("BATCH_TEST_DATA").expect("BATCH_TEST_DATA must be set");
    let folder = Path::new(&data).join("csv-spectrum");
    let files: Vec<_> = folder
        .join("csvs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(files.len() >= 11, "{files:?}");
    for file in files {
        let json = folder
            .join("json")
            .join(file.file_name().unwrap())
            .with_extension("json");
        let expected: Vec<Columns> = serde_json::from_slice(&std::fs::read(json).unwrap()).unwrap();
        let read = collect::<Columns, _>(&sandbox_with(&[]), 1, || from_file(&file).delimited());
        assert_eq!(read.ok(), expected, "{file:?}");
    }
}
