//! libsais, called directly, with buffers that it keeps between calls.

use std::ptr::{null, null_mut};

use libsais_sys::{libsais, libsais16};

pub struct Libsais<S> {
    scratch: Vec<i32>,
    pub result: Vec<S>,
}

impl<S: Copy + Default> Libsais<S> {
    pub fn new(len: usize) -> Self {
        Self { scratch: vec![0; len + 1], result: vec![S::default(); len] }
    }

    /// The input, output, scratch and length that every call begins with. These are what
    /// make the calls below safe, given columns and indices that come from a real transform.
    fn buffers(&mut self, input: &[S]) -> (*const S, *mut S, *mut i32, i32) {
        assert_eq!(input.len(), self.result.len());
        (
            input.as_ptr(),
            self.result.as_mut_ptr(),
            self.scratch.as_mut_ptr(),
            input.len().try_into().unwrap(),
        )
    }
}

/// The column and the index, into memory that is allocated for the call, as Rondel's is.
pub fn forward(text: &[u8]) -> (Vec<u8>, usize) {
    let (mut column, mut scratch) =
        (Vec::with_capacity(text.len()), Vec::with_capacity(text.len()));
    let (output, len) = (column.as_mut_ptr(), text.len().try_into().unwrap());
    // SAFETY: both buffers have room for `len` values, and a call that succeeds fills the column.
    unsafe {
        let index =
            libsais::libsais_bwt(text.as_ptr(), output, scratch.as_mut_ptr(), len, 0, null_mut());
        let index = index.try_into().unwrap();
        column.set_len(text.len());
        (column, index)
    }
}

impl Libsais<u8> {
    /// The checkpoints that `inverse_from` needs: libsais spaces them by a power of two.
    /// The text must be eight times that long to have eight.
    pub fn checkpoints(&mut self, text: &[u8], step: usize) -> Vec<i32> {
        let mut rows = vec![0; text.len().div_ceil(step)];
        let (text, column, scratch, len) = self.buffers(text);
        assert_eq!(0, unsafe {
            libsais::libsais_bwt_aux(
                text,
                column,
                scratch,
                len,
                0,
                null_mut(),
                step as i32,
                rows.as_mut_ptr(),
            )
        });
        rows
    }

    pub fn inverse(&mut self, column: &[u8], index: usize, threads: i32) {
        let (column, text, scratch, len) = self.buffers(column);
        assert_eq!(0, unsafe {
            libsais::libsais_unbwt_omp(column, text, scratch, len, null(), index as i32, threads)
        });
    }

    pub fn inverse_from(&mut self, column: &[u8], step: usize, rows: &[i32]) {
        let (column, text, scratch, len) = self.buffers(column);
        assert_eq!(0, unsafe {
            libsais::libsais_unbwt_aux(
                column,
                text,
                scratch,
                len,
                null(),
                step as i32,
                rows.as_ptr(),
            )
        });
    }
}

impl Libsais<u16> {
    pub fn inverse(&mut self, column: &[u16], index: usize) {
        let (column, text, scratch, len) = self.buffers(column);
        assert_eq!(0, unsafe {
            libsais16::libsais16_unbwt(column, text, scratch, len, null(), index as i32)
        });
    }
}
