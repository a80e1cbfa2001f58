//! Compiles the examples of the README and the manual, as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )+};
}

pages! {
    readme: "README.md",
    databases: "docs/databases.md",
    files: "docs/files.md",
    jobs: "docs/jobs.md",
    records: "docs/records.md",
    steps: "docs/steps.md",
    testing: "docs/testing.md",
}
