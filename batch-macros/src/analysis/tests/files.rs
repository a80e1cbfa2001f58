use std::fs;
use std::rc::Rc;

use tempfile::TempDir;

use super::super::schema_files::load;

fn project(setting: &str, files: &[&str]) -> TempDir {
    let root = TempDir::new().unwrap();
    fs::write(
        root.path().join("Cargo.toml"),
        format!("[package.metadata.batch]\n{setting}"),
    )
    .unwrap();
    for file in files {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    root
}

#[test]
fn migrations_apply_in_numeric_order_without_their_undoing() {
    for (applied, ignored) in [
        (
            &["m/2_a.up.sql", "m/10_scale_down.sql"][..],
            &["m/2_a.down.sql", "m/notes.md"][..],
        ),
        (
            &["m/2024-01-02_a/up.sql", "m/2024-01-10_b/up.sql"],
            &["m/2024-01-02_a/down.sql"],
        ),
        (
            &[
                "m/V1__z.sql",
                "m/V1.2__b.sql",
                "m/V1_10__a.sql",
                "m/V2__a.sql",
                "m/R__views.sql",
            ],
            &["m/U2__a.sql"],
        ),
        (&["m/V1__a.sql", "m/U2__b.sql", "m/U10__c.sql"], &[]),
    ] {
        let root = project("schema = 'm'", &[applied, ignored].concat());
        let expected: Vec<_> = ["Cargo.toml"]
            .iter()
            .chain(applied)
            .map(|file| root.path().join(file))
            .collect();
        assert_eq!(load(root.path(), None).unwrap().unwrap().files(), expected);
    }
}

#[test]
fn a_schema_is_parsed_again_only_when_it_changes() {
    let root = project("schema = ['a.sql', 'b.sql']", &["a.sql", "b.sql"]);
    let current = || load(root.path(), None).unwrap().unwrap();
    assert!(Rc::ptr_eq(&current(), &current()));
    fs::write(root.path().join("b.sql"), "\u{feff}create table t (a int)").unwrap();
    assert_eq!(current().table("t").unwrap().unwrap().columns[0].name, "a");
}

#[test]
fn a_chosen_path_overrides_the_manifest() {
    let root = project("schema = 'missing.sql'", &["other.sql"]);
    let schema = load(root.path(), Some("other.sql".into()))
        .unwrap()
        .unwrap();
    assert_eq!(schema.files()[1..], [root.path().join("other.sql")]);
}

#[test]
fn a_bad_setting_is_explained_and_none_means_no_schema() {
    assert!(load(project("", &[]).path(), None).unwrap().is_none());
    for (setting, expected) in [
        ("schema = 1", "must be a path or an array of paths"),
        ("schema = 'missing.sql'", "missing.sql` (entity not found)"),
        ("schema = 'm'", "has no .sql files"),
    ] {
        let error = load(project(setting, &["m/notes.md"]).path(), None)
            .err()
            .unwrap();
        assert!(error.contains(expected), "{error}");
    }
}
