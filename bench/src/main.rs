//! One group of benchmarks, as a Markdown table. `bench/run` builds it and calls it.

mod bwt;
mod corpora;
mod huge;
mod libsais;
mod measure;
mod mix;
mod queue;
mod schedule;
mod tasks;

use std::path::Path;

use corpora::Corpora;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (group, rest) = arguments.split_first().expect("a group; use bench/run");
    let target = || Path::new(&rest[0]);
    let corpora = || Corpora::new(target(), &rest[1..]);
    match group.as_str() {
        "tasks" => tasks::run(target()),
        "queue" => queue::run(),
        "schedule" => schedule::run(),
        "mix" => mix::run(),
        "drift" => mix::drift(),
        "bwt" => bwt::large(&corpora()),
        "bwt-small" => bwt::small(&corpora()),
        "bwt-process" => bwt::process(target(), &corpora()),
        "bwt-more" => bwt::more(target(), &corpora()),
        // These two serve other benchmarks, from a process of their own.
        "peak" => measure::print_peak(rest),
        "batch" => mix::print_batch(),
        _ => panic!("there is no group {group:?}"),
    }
}
