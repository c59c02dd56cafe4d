//! Runs every `console` block of the manual and of `tests/transcripts`, and compares the output.
//!
//! A page's commands run in order, in bash, in one folder, which has only the parts of the checkout
//! that they name. Standard error follows standard output, and a status other than 0 is shown as `[1]`. `SNAPSHOTS=overwrite` rewrites the pages.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use snapbox::{Data, assert_data_eq};

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn run(command: &str, folder: &Path) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_rondel")).parent().unwrap();
    let output = Command::new("bash")
        .args(["-o", "pipefail", "-c", command])
        .env_clear()
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
        .env("LC_ALL", "C")
        .env("SAMPLES", path("tests/samples"))
        .env("INDEXES", path("../rondel/tests/samples/index"))
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let shown = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
    match output.status.code().unwrap() {
        0 => shown,
        status => {
            assert!(output.stdout.is_empty(), "{command} failed, but wrote a result: {shown}");
            format!("{shown}[{status}]\n")
        }
    }
}

fn check(page: &str) {
    let (page, folder) = (path(page), tempfile::tempdir().unwrap());
    let (mut replayed, mut inside, mut commands) = (String::new(), false, 0);
    let text = fs::read_to_string(&page).unwrap();
    for name in ["examples", "crates"].into_iter().filter(|it| text.contains(&format!(" {it}/"))) {
        std::os::unix::fs::symlink(path("../..").join(name), folder.path().join(name)).unwrap();
    }
    for line in text.split_inclusive('\n') {
        if let Some(command) = line.strip_prefix("$ ").filter(|_| inside) {
            replayed += &(line.to_owned() + &run(command, folder.path()));
            commands += 1;
        } else if line.starts_with("```") || !inside {
            replayed += line;
            inside = line == "```console\n";
        }
    }
    assert!(commands > 0);
    assert_data_eq!(replayed, Data::read_from(&page, None).raw());
}

macro_rules! pages {
    ($($(#[$only:meta])? $name:ident: $page:literal,)*) => {$(
        #[test]
        $(#[$only])?
        fn $name() {
            check($page);
        }
    )*};
}

pages! {
    readme: "../../README.md",
    crate_readme: "README.md",
    manual_bwt: "../../docs/bwt.md",
    manual_files: "../../docs/files.md",
    manual_indexes: "../../docs/indexes.md",
    manual_mix: "../../docs/mix.md",
    manual_packing: "../../docs/packing.md",
    manual_recipes: "../../docs/recipes.md",
    manual_schedule: "../../docs/schedule.md",
    manual_tasks: "../../docs/tasks.md",
    bwt: "tests/transcripts/bwt.md",
    explain: "tests/transcripts/explain.md",
    #[cfg(target_os = "linux")] // for /dev/full and ulimit -v
    failures: "tests/transcripts/failures.md",
    indexes: "tests/transcripts/indexes.md",
    pack: "tests/transcripts/pack.md",
    plans: "tests/transcripts/plans.md",
    queries: "tests/transcripts/queries.md",
    recipes: "tests/transcripts/recipes.md",
    regions: "tests/transcripts/regions.md",
    tables: "tests/transcripts/tables.md",
    tasks: "tests/transcripts/tasks.md",
}

#[test]
fn the_manual_shows_the_present_pictures() {
    let plan = "rondel mix --weights web=70,code=20,books=10 --ramp 8M..9M:code=1,math=1 \
        --sizes web=9M,code=1M,books=150K,math=600K --epochs code=3,books=4,math=2 --drain --length 10M";
    let conductors = "echo 10 3 3 5 6 | rondel explain conductors";
    let recipe = "rondel recipe ../../examples/run.yaml";
    for (name, command) in [("plan", plan), ("conductors", conductors), ("run", recipe)] {
        let svg = run(&format!("{command} --svg -"), &path(""));
        assert_data_eq!(svg, Data::read_from(&path(&format!("../../docs/{name}.svg")), None).raw());
    }
}
