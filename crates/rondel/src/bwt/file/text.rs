//! A text that has been recovered, but is never held in order.

use std::fs;
use std::io::{self, Write};
use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::error::Error;
use super::header::{HEADER, Header};
use super::symbols::{Symbols, Width, swap};
use crate::bwt::form::Ends;
use crate::bwt::store::{self, Store};
use crate::bwt::symbol::Word;
use crate::bwt::{self, Decoder, Form, threads, tuning, walk};
use crate::memory::Buffer;

/// A text that has passed every check, and is ready to be written.
///
/// This is the way that needs the least time and memory. For text and code the peak is about 2.4
/// bytes a symbol in all, and for DNA from a file 0.9.
pub struct Text {
    /// `None` if it is empty.
    walked: Option<walk::Text>,
    spool: Buffer,
    len: usize,
    width: Width,
}

impl std::fmt::Debug for Text {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Text({} symbols of {:?})", self.len, self.width)
    }
}

impl Text {
    /// The text of a whole ordinary file in Rondel's format. Fails as [`File`](super::File) would.
    pub fn of_file(file: &fs::File, decoder: &mut Decoder) -> Result<Self, Error> {
        let size = file.metadata()?.len();
        let start = &mut [0; HEADER][..size.min(HEADER as u64) as usize];
        store::read_at(file, 0, start)?;
        let header = Header::read(start)?;
        header.check_length(size - HEADER as u64)?;
        let text = Self::of_bytes(file, HEADER as u64..size, header.width, header.form(), decoder)?;
        text.checked(header, decoder)
    }

    /// The text of a whole ordinary file that is a bare column. Fails as [`Symbols`] would.
    pub fn of_bare_file(
        file: &fs::File,
        width: Width,
        form: Form<u8>,
        decoder: &mut Decoder,
    ) -> Result<Self, Error> {
        Self::of_bytes(file, 0..file.metadata()?.len(), width, form, decoder)
    }

    fn of_bytes(
        file: &fs::File,
        bytes: Range<u64>,
        width: Width,
        form: Form<u8>,
        decoder: &mut Decoder,
    ) -> Result<Self, Error> {
        width.count(bytes.end - bytes.start)?;
        let len = usize::try_from(bytes.end - bytes.start).unwrap_or(usize::MAX);
        let (column, mut spool) =
            (Store::Filed { file, offset: bytes.start, len }, Buffer::default());
        if width == Width::U8
            && let walked @ Some(_) = decoder.walk_filed(column, form.into(), &mut spool)?
        {
            return Ok(Self { walked, spool, len, width });
        }
        column.load(spool.get(len)?, decoder.threads_for(len))?;
        Ok(Self::of_column(Symbols { bytes: spool, width }, form, decoder)?)
    }

    /// The text of a bare column, in that column's memory. Fails as [`Symbols::decode`] does.
    pub fn of_column(
        mut column: Symbols,
        form: Form<u8>,
        decoder: &mut Decoder,
    ) -> Result<Self, bwt::Error> {
        fn walk<S: bwt::Symbol>(
            bytes: &mut [u8],
            form: Form<u8>,
            decoder: &mut Decoder,
        ) -> Result<Option<walk::Text>, bwt::Error> {
            let ends = Ends::from(form).map(|marker| <S as Word>::narrow(marker.into()));
            decoder.walk_held(None, cast_slice_mut(bytes), ends, &|_| true)
        }
        let (width, bytes) = (column.width, column.bytes_mut()?);
        swap(bytes, width);
        let walked = match width {
            Width::U8 => walk::<u8>(bytes, form, decoder),
            Width::U16 => walk::<u16>(bytes, form, decoder),
            Width::U32 => walk::<u32>(bytes, form, decoder),
        }?;
        Ok(Self { walked, len: bytes.len() / width as usize, spool: column.bytes, width })
    }

    /// The checksum is known only at the end, so finding it takes a pass of its own before any output.
    pub(super) fn checked(self, header: Header, decoder: &Decoder) -> Result<Self, Error> {
        let threads = decoder.threads_for(self.len);
        let share = threads::share(self.len, threads);
        let parts = threads::map(threads, (0..self.len).step_by(share), |start| {
            let mut own = crc32fast::Hasher::new();
            let add = |bytes: &[u8]| {
                own.update(bytes);
                Ok(())
            };
            self.visit(start..self.len.min(start + share), add).map(|()| own)
        });
        header.check_text(&parts.into_iter().collect::<io::Result<Vec<_>>>()?).map(|()| self)
    }

    /// Writes its symbols, little-endian and end to end.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        self.visit(0..self.len, |bytes| out.write_all(bytes))
    }

    fn visit(
        &self,
        symbols: Range<usize>,
        mut show: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(walked) = &self.walked else { return Ok(()) };
        let (size, mut chunk) = (self.width as usize, Vec::new());
        for start in symbols.clone().step_by(tuning::CHUNK / size) {
            chunk.resize(tuning::CHUNK.min((symbols.end - start) * size), 0);
            walked.read(self.spool.items(), start, &mut chunk);
            swap(&mut chunk, self.width);
            show(&chunk)?;
        }
        Ok(())
    }
}
