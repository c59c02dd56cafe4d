//! The `.idx` of Megatron, NeMo and GPT-NeoX, and that of fairseq, which has no documents.
//!
//! After the header come each *sequence's* length and its start in the `.bin`, and then each
//! document's first sequence. The lists are not aligned, so they are read as arrays of bytes.

use super::dtype::Dtype;
use super::error::{Fault, invalid};
use crate::memory;

const MAGIC: &[u8] = b"MMIDIDX\0\0";
const OLD_MAGIC: &[u8] = b"TNTIDX";

pub struct Index<'a> {
    pub dtype: Dtype,
    lengths: &'a [[u8; 4]],
    starts: &'a [[u8; 8]],
    /// Ends with the number of sequences. Without it, each sequence is a document.
    documents: Option<&'a [[u8; 8]]>,
}

/// Whether a file starts like such an index, even one that is cut short or cannot be read.
pub fn is_index(bytes: &[u8]) -> bool {
    bytes.starts_with(OLD_MAGIC) || MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())])
}

impl<'a> Index<'a> {
    /// Checks the header against the file's size, but reads no list.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        if bytes.starts_with(OLD_MAGIC) {
            return invalid("this is the older TNTIDX format; preprocess the corpus as mmap");
        } else if !is_index(bytes) {
            return invalid("this is not an index of Megatron's; expected MMIDIDX at its start");
        }
        let word = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let (Some(version), Some(sequences)) = (word(9), word(18)) else {
            return invalid("the index is cut short inside its header");
        };
        if version != 1 {
            return invalid(format!("the index has version {version}; expected 1"));
        }
        let dtype = match bytes[17] {
            1 => Dtype::unsigned(1),
            2 => Dtype::signed(1),
            3 => Dtype::signed(2),
            4 => Dtype::signed(4),
            5 => Dtype::signed(8),
            8 => Dtype::unsigned(2),
            9 => Dtype::unsigned(4),
            10 => Dtype::unsigned(8),
            code => return invalid(format!("the type has the code {code}; expected integers")),
        };

        let (size, count) = (bytes.len() as u128, u128::from(sequences));
        let documents = word(26).unwrap_or(0);
        let expected = 34 + 12 * count + 8 * u128::from(documents);
        // Multimodal data has one more byte for each sequence.
        let is_megatron = size == expected || size == expected + count;
        if !is_megatron && size != 26 + 12 * count {
            return invalid(format!(
                "the index has {size} bytes, but its header of {sequences} sequences needs {expected}; it is cut short or damaged"
            ));
        }
        let (lengths, rest) =
            bytes[if is_megatron { 34 } else { 26 }..].split_at(4 * count as usize);
        let (starts, rest) = rest.as_chunks().0.split_at(count as usize);
        // GPT-NeoX's merge leaves the table as one 0.
        let documents =
            is_megatron.then(|| &rest[..documents as usize]).filter(|it| *it != [[0; 8]]);
        Ok(Self { dtype, lengths: lengths.as_chunks().0, starts, documents })
    }

    /// The tokens that the `.bin` must have.
    pub fn tokens(&self) -> u64 {
        self.lengths.len().checked_sub(1).map_or(0, |last| self.start(last) + self.length(last))
    }

    /// In tokens. It is cut to 63 bits, so that a length can be added even to a damaged one.
    fn start(&self, sequence: usize) -> u64 {
        u64::from_le_bytes(self.starts[sequence]).min(u64::MAX / 2) >> self.dtype.size().ilog2()
    }

    fn length(&self, sequence: usize) -> u64 {
        u32::from_le_bytes(self.lengths[sequence]).into()
    }

    /// Where each document ends. Checks that the sequences lie end to end.
    pub fn ends(&self) -> Result<Vec<u64>, Fault> {
        let (sequences, mut end) = (self.lengths.len(), 0u64);
        for (sequence, (&length, &start)) in self.lengths.iter().zip(self.starts).enumerate() {
            let (length, start) = (i32::from_le_bytes(length), u64::from_le_bytes(start));
            if length < 0 || start != end {
                return invalid(format!(
                    "sequence {sequence} has {length} tokens from byte {start}; expected 0 or more from byte {end}"
                ));
            }
            end = end.saturating_add(length as u64 * self.dtype.size() as u64);
        }

        let before =
            |sequence| if sequence < sequences { self.start(sequence) } else { self.tokens() };
        let mut ends = memory::reserved(self.documents.map_or(sequences, <[_]>::len))?;
        let Some(documents) = self.documents else {
            ends.extend((1..=sequences).map(before));
            return Ok(ends);
        };
        let firsts = documents.iter().map(|&first| u64::from_le_bytes(first));
        let bounds = (firsts.clone().next(), firsts.clone().next_back());
        if bounds != (Some(0), Some(sequences as u64)) || !firsts.clone().is_sorted() {
            return invalid(format!(
                "the documents do not cover the {sequences} sequences in order"
            ));
        }
        ends.extend(firsts.skip(1).map(|first| before(first as usize)));
        Ok(ends)
    }
}
