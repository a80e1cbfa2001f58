//! Naming a job, and mistakes on the command line.

use serde_json::json;

use crate::process::Launch;
use crate::site::Site;

#[test]
fn items_go_to_standard_output_and_the_summary_to_standard_error() {
    let ended = Site::new().run("evenOrOdd").exits(0);
    let ended = ended
        .says("evenOrOdd completed in ")
        .says("read 11, written 11, filtered 0, skipped 0");
    let items = (0..=10).map(|n| format!("Item {n} é {}\n", ["par", "impar"][n % 2]));
    assert_eq!(ended.stdout, String::from_iter(items));
}

#[test]
fn job_name_names_the_job_unless_an_argument_does() {
    let site = Site::new();
    site.write("in.csv", "Lia,L,30,lia@example.com,50.80\n");
    let run = |words| {
        site.command(words)
            .env("JOB_NAME", "delimitedFileJob")
            .run()
            .exits(0)
    };
    run("input=in.csv --chunk 5 output_dir=a=b").says("wrote a=b/delimitedFile.txt");
    assert_eq!(
        site.read("a=b/delimitedFile.txt"),
        "Lia;L;30;lia@example.com;50.80\n"
    );
    assert_eq!(run("helloWorld").stdout, "Hello, World!\n");
    run("history").prints("helloWorld");
}

#[test]
fn parameters_and_options_may_stand_before_the_name() {
    let site = Site::new();
    let ended = site.run("output_dir=out --quiet pointSheetJob").exits(0);
    assert_eq!(ended.stderr, "");
    assert_eq!(
        site.files("out"),
        ["employeeWithoutPointSheet.txt", "pointSheet.txt"]
    );
}

#[test]
fn a_mistake_exits_with_2_names_the_remedy_and_creates_nothing() {
    let site = Site::new();
    for (words, message) in [
        ("", "name a job, or set JOB_NAME"),
        ("pointSheetJbo", "did you mean `pointSheetJob`?"),
        (
            "point_sheet_job output_dir=out",
            "did you mean `pointSheetJob`?",
        ),
        ("histroy --json", "did you mean `history`?"),
        ("zzz", "`list` shows the jobs"),
        ("importClientsJob", "add input=VALUE"),
        ("importClientsJob input=", "add input=VALUE"),
        ("importClientsJob inptu=a", "did you mean `input`?"),
        ("importClientsJob in.csv", "write it as name=value"),
        ("importClientsJob input=a input=b", "`input` is given twice"),
        ("helloWorld name=Lia", "it takes none"),
        ("evenOrOdd --chunk 0", "--chunk"),
        ("evenOrOdd --threads many", "--threads"),
        ("evenOrOdd --skip-limit=-1", "--skip-limit"),
        ("evenOrOdd --chunks 3", "--chunk"),
        ("evenOrOdd --log xml", "plain, json"),
        ("show", "<RUN>"),
        ("show first", "<RUN>"),
        ("purge", "--older-than"),
        ("purge --older-than 30", "such as 30d"),
        ("purge --older-than=-1d", "such as 30d"),
        (
            "--dry-run purge --older-than 0s",
            "`purge` has no option --dry-run",
        ),
        ("input=a history", "`history` takes no parameters"),
        ("completions cmd", "bash"),
    ] {
        assert_eq!(site.run(words).exits(2).says(message).stdout, "");
        assert_eq!(site.files(""), [""; 0], "{words}");
    }
}

#[test]
fn help_list_and_completions_need_no_database() {
    let site = Site::new();
    site.run("--help")
        .exits(0)
        .prints("pointSheetJob")
        .prints("BATCH_REPOSITORY_URL")
        .prints("4 refused");
    site.run("importClientsJob --help")
        .exits(0)
        .prints("input=")
        .prints("--skip-limit");
    site.run("list")
        .exits(0)
        .prints("pointSheetJob")
        .prints("default files/output");
    for shell in ["bash", "zsh", "fish"] {
        site.run(&format!("completions {shell}"))
            .exits(0)
            .prints("pointSheetJob")
            .prints("older-than");
    }
    let jobs = site.run("list --json").json();
    let import = jobs
        .as_array()
        .unwrap()
        .iter()
        .find(|job| job["name"] == "importClientsJob")
        .unwrap();
    assert_eq!(import["repeatable"], false);
    let input = &import["params"][0];
    assert_eq!(
        *input,
        json!({
            "name": "input", "help": input["help"], "type": "path", "required": true,
            "default": null, "identifying": true, "secret": false,
        })
    );
    assert_eq!(site.files(""), [""; 0]);
}
