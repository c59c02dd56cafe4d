//! ropebwt3's samples: for every `2ˢ`th row after the roots, its string and its position there.
//!
//! The file has a header, a word for each string, and a word for each sample. It can be far larger
//! than memory, and gzipped, so it is read as a stream.

use std::io::{self, Read};

use super::reader::{Fault, Reader, expect};

const HEADER: usize = 28;

/// The samples that are read at a time.
const AT_ONCE: usize = 1 << 13;

/// The suffix in `row` begins at `position` of `string`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub string: u64,
    pub position: u64,
    pub row: u64,
}

/// Some neighbouring samples.
pub struct Chunk<'a> {
    words: &'a [[u8; 8]],
    first_row: u64,
    string_bits: u32,
    /// One row in `2^shift` has a sample, and there are so many in all.
    pub shift: u64,
    pub of: u64,
}

impl Chunk<'_> {
    #[inline(always)]
    pub fn samples(&self) -> impl Iterator<Item = Sample> {
        self.words.iter().zip(0..).map(|(&word, number): (_, u64)| {
            let (word, row) = (u64::from_le_bytes(word), self.first_row + (number << self.shift));
            Sample {
                string: word % (1 << self.string_bits),
                position: word >> self.string_bits,
                row,
            }
        })
    }
}

/// Shows the samples. Fails, with the reason, unless the file is whole and is for so many strings
/// and rows.
pub fn visit(
    mut stream: impl Read,
    strings: u64,
    rows: u64,
    mut show: impl FnMut(Chunk),
) -> Result<(), String> {
    let mut bytes = [0; HEADER];
    stream.read_exact(&mut bytes).map_err(unread)?;
    let header = Header::read(&bytes, strings, rows).map_err(|fault| fault.reason)?;

    // The words for the strings say where each starts, which walking from its end makes needless.
    let (mut buffer, mut done, all) = (vec![[0; 8]; AT_ONCE], 0, strings + header.samples);
    while done < all {
        let words = &mut buffer[..(all - done).min(AT_ONCE as u64) as usize];
        stream.read_exact(words.as_flattened_mut()).map_err(unread)?;
        let (Header { shift, string_bits, samples: of }, first) = (header, done.max(strings));
        let own = words.get((first - done) as usize..).unwrap_or_default();
        let chunk = Chunk {
            words: own,
            first_row: strings + ((first - strings) << shift),
            string_bits,
            shift,
            of,
        };
        if let Some(Sample { string, position, .. }) =
            chunk.samples().find(|it| (it.string >= strings) | (it.position >= rows))
        {
            return Err(format!("there is no position {position} of string {string}"));
        }
        show(chunk);
        done += words.len() as u64;
    }
    match stream.read(&mut [0]).map_err(unread)? {
        0 => Ok(()),
        _ => Err("the file goes on after its samples".into()),
    }
}

#[derive(Clone, Copy)]
struct Header {
    shift: u64,
    /// A sample's word has its string in so many low bits, and its position above them.
    string_bits: u32,
    samples: u64,
}

impl Header {
    fn read(bytes: &[u8], strings: u64, rows: u64) -> Result<Self, Fault> {
        let mut header = Reader { bytes, at: 0 };
        if header.take(4)? != b"SSA\x01" {
            return Err(Fault::new(0, "this is not a file of ropebwt3's samples"));
        }
        let (shift, stated_bits) = (header.number(4)?.min(63), header.number(4)?);
        let string_bits = strings.max(2).next_power_of_two().ilog2();
        let samples = (rows - strings).div_ceil(1 << shift);
        header.expect("the number of strings", 8, strings)?;
        header.expect("the number of samples", 8, samples)?;
        expect(8, "the width of a string's number", stated_bits, string_bits.into())?;
        Ok(Self { shift, string_bits, samples })
    }
}

fn unread(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the file is cut short".into(),
        _ => error.to_string(),
    }
}
