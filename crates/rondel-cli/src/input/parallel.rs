//! Reads a file on several threads. Most of the time goes into faulting in and copying pages.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::thread;

/// A thread that reads less than this costs more to start than it saves.
const LEAST: usize = 1 << 21;

pub struct Parallel {
    pub file: File,
    pub threads: usize,
}

impl Read for Parallel {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let threads = self.threads.min(room.len() / LEAST).min(256);
        if threads < 2 {
            return self.file.read(room);
        }
        let (start, share) = (self.file.stream_position()?, room.len().div_ceil(threads));
        let mut results: Vec<io::Result<usize>> = (0..threads).map(|_| Ok(0)).collect();
        let file = &self.file;
        thread::scope(|scope| {
            let parts = room.chunks_mut(share).zip((start..).step_by(share)).zip(&mut results);
            let mut jobs =
                parts.map(|((part, at), result)| move || *result = file.read_at(part, at));
            let own = jobs.next();
            // If the system refuses a thread, its part reads as empty, and a later call does it.
            jobs.for_each(|job| _ = thread::Builder::new().spawn_scoped(scope, job));
            own.into_iter().for_each(|mut job| job());
        });
        // What counts is the bytes up to the end of the first part that is not full.
        let mut read = 0;
        for result in results {
            let more = result?;
            read += more;
            if more < share {
                break;
            }
        }
        self.file.seek(SeekFrom::Start(start + read as u64))?;
        Ok(read)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_bytes_come_in_order_however_far_the_room_passes_the_end() {
        let bytes: Vec<u8> = (0..3 * LEAST + 5).map(|at| (at % 251) as u8).collect();
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&bytes).unwrap();
        for room in [2 * LEAST, bytes.len() - 7, bytes.len(), 9 * LEAST] {
            file.seek(SeekFrom::Start(7)).unwrap();
            let mut reader = Parallel { file: file.try_clone().unwrap(), threads: 3 };
            let (mut room, mut all) = (vec![0; room], Vec::<u8>::new());
            while let read @ 1.. = reader.read(&mut room).unwrap() {
                all.extend(&room[..read]);
            }
            assert!(all == bytes[7..]);
        }
    }
}
