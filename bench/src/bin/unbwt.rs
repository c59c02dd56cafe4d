//! libsais in a minimal program: `unbwt COLUMN INDEX THREADS` writes the text.

use std::io::Write;

#[path = "../huge.rs"]
mod huge;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, index, threads] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: unbwt COLUMN INDEX THREADS".into());
    };
    let mut data = std::fs::read(path)?;
    let mut scratch = Vec::<i32>::with_capacity(data.len() + 1);
    let (symbols, len) = (data.as_mut_ptr(), data.len().try_into()?);
    // SAFETY: libsais works in place, and needs `len + 1` words of scratch, which it fills.
    let status = unsafe {
        let (scratch, counts) = (scratch.as_mut_ptr(), std::ptr::null());
        libsais_sys::libsais::libsais_unbwt_omp(
            symbols,
            symbols,
            scratch,
            len,
            counts,
            index.parse()?,
            threads.parse()?,
        )
    };
    assert_eq!(status, 0);
    Ok(std::io::stdout().write_all(&data)?)
}
