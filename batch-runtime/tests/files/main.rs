//! Records, files and scripts, as a job sees them.

mod dates;
mod delimited;
mod destinations;
mod encodings;
mod fields;
mod fixed_length;
mod groups;
mod headers;
mod limits;
mod numbers;
mod properties;
mod reports;
mod restart;
#[cfg(feature = "script")]
mod script;
mod sources;
mod spectrum;
mod support;
mod validation;
mod writing;
