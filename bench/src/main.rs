//! One group of benchmarks. `bench/run` builds it, calls it, and shows its results.

mod bwt;
mod commands;
mod corpora;
mod huge;
mod indexes;
mod libsais;
mod measure;
mod mix;
mod other;
mod plan;
mod process;
mod queue;
mod regions;
mod results;
mod rows;
mod schedule;
mod tasks;

use std::path::Path;

use corpora::Corpora;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (group, rest) = arguments.split_first().expect("a group; use bench/run");
    // These serve the other groups, from a process of their own.
    match group.as_str() {
        "peak" => return process::print_peak(rest),
        "decode" | "get" => return rows::serve(group, rest),
        _ => {}
    }
    let target = Path::new(&rest[0]);
    let corpora = Corpora::new(target, &rest[1..]);
    let mut other = other::Other::default();
    results::table(group);
    match group.as_str() {
        "tasks" => tasks::run(target),
        "queue" => queue::run(),
        "schedule" => schedule::run(),
        "mix" => mix::run(),
        "drift" => mix::drift(),
        "plan" => plan::run(),
        "bwt" => bwt::large(&corpora),
        "bwt-small" => bwt::small(&corpora),
        "bwt-more" => bwt::more(&corpora),
        "bwt-process" => commands::run(target, &corpora, &mut other),
        "bwt-rows" => rows::run(target),
        "regions" => regions::run(target, &mut other),
        "indexes" => indexes::run(target, &mut other),
        _ => panic!("there is no group {group:?}"),
    }
    other.show();
}
