//! Sharing jobs among threads that end with the call, which keeps a later `fork` safe.

use std::sync::Mutex;
use std::thread;

use super::tuning;
use crate::memory;

/// Does every job, on this thread and up to `threads − 1` others. The results are in order.
pub(super) fn map<J: Send, T: Send>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> T + Sync,
) -> Vec<T> {
    if threads == 1 {
        return jobs.map(work).collect();
    }
    let (jobs, results) = (Mutex::new(jobs.enumerate()), Mutex::new(Vec::new()));
    let next = || jobs.lock().expect("taking a job does not panic").next();
    on_each(threads, &|| {
        for (number, job) in std::iter::from_fn(next) {
            let result = work(job);
            results.lock().expect("keeping a result does not panic").push((number, result));
        }
    });
    let mut results = results.into_inner().expect("no thread has panicked");
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Works on each part. Taking the longest first lets one thread do both halves of a split share.
pub(super) fn longest_first<P: Send>(
    threads: usize,
    parts: &mut [P],
    len: impl Fn(&P) -> usize,
    work: impl Fn(&mut P) + Sync,
) {
    let mut parts: Vec<&mut P> = parts.iter_mut().collect();
    parts.sort_by_key(|part| std::cmp::Reverse(len(part)));
    map(threads, parts.into_iter(), work);
}

/// How many of `len` items each of some threads takes. It is never 0, so that `chunks` accepts it.
pub(super) fn share(len: usize, threads: usize) -> usize {
    len.div_ceil(threads).max(1)
}

fn on_each(threads: usize, worker: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        // A thread that finds no memory while it starts would abort the process. So each needs some
        // to spare. If there is none, or the system refuses a thread, the others do its share.
        for _ in (1..threads).take_while(|_| memory::could_take(tuning::THREAD_ROOM)) {
            let _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
}
