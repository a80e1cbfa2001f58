//! Tests of the macros: `tests/mistakes` must not compile, and `tests/passing` must.
//!
//! `TRYBUILD=overwrite cargo test -p ui-tests` rewrites the expected messages; read the diff.
