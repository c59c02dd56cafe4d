//! Every threshold of the inverse. Tests lower those in [`Tuning`], so that small inputs take every
//! path. The sizes that are part of a layout, such as a chapter's, stay with that layout.

use super::kind::Kind;

/// The walks that a thread keeps going, on each kind of rows and for legs (`bench/run bwt`).
pub const LINK_LANES: usize = 128;
pub const LINE_LANES: usize = 256;
pub const PACKED_LANES: usize = 192;
pub const RUN_LANES: usize = 32;
pub const FMD_LANES: usize = 8;
pub const LEG_LANES: usize = 96;

/// A prefetch is slow to retire. If a kernel issues it so many lanes late, its address is known at
/// once, and it overlaps the work on the lanes after it (`bench/run bwt`).
#[cfg(target_arch = "x86_64")]
pub const PREFETCH_LAG: usize = 8;
/// It is repeated so many lanes before its step, which then seldom waits (`bench/run bwt`).
pub const RECALL_LEAD: usize = 16;

/// While a text is read out, so many bytes of the span so far ahead are prefetched (`bench/run bwt-process`).
pub const SPAN_HEAD: usize = 256;
pub const SPANS_AHEAD: usize = 2;

/// How many symbols ahead a slot of their numbering is prefetched. A general hash map cannot do that,
/// and takes twice as long (`bench/run bwt`).
pub const SYMBOLS_AHEAD: usize = 16;

/// Walks that a thread claims at once, so that short strings do not contend for them.
pub const CLAIM: usize = 16;

/// The memory that must be free for a thread to be started: its stack, and what others that are still
/// starting may take meanwhile.
pub const THREAD_ROOM: usize = 32 << 20;

/// The bytes of a text or a column that are handled at a time, so that they stay in the cache.
pub const CHUNK: usize = 1 << 16;

/// A column's kind is chosen by so many windows of 64 bytes.
pub const WINDOWS: usize = 256;
/// Runs are counted if those in the sample are this long on average.
pub const LONG_RUN: u64 = 32;
/// Packed rows suit a sample in which at most one row in so many is rare.
pub const RARE: u64 = 8;
/// Lines suit one in which at most one in so many is spilt (`bench/run bwt-rows`). If the column has
/// twice as many after all, it gets links.
pub const SPILT: u64 = 6;
/// Up to this many keys, links' counters are cheap enough for four stretches a thread.
pub const FEW_KEYS: usize = 4096;

/// An `.fmd` with a byte for this many rows has too many runs to be worth counting.
pub const DENSE: u64 = 10;
/// A step in an `.fmd` as it lies costs as much as checking, or making a table of, so many bytes.
pub const CHECKED_BYTES_A_STEP: u64 = 64;
pub const BUILT_BYTES_A_STEP: u64 = 32;
/// For the progress: a step costs about as much as building this many rows.
pub const BUILT_ROWS_A_STEP: u64 = 3;
/// So many strings are too few for a table, and so is one in so many. From one in the last on, they
/// are worth walking the whole index.
pub const HANDFUL: u64 = 16;
pub const FEW: u64 = 512;
pub const MUCH: u64 = 8;

/// Samples are tried by so many legs from all over the index, of at least so many steps, which are
/// chosen from about so many samples.
pub const TRIED_LEGS: usize = 48;
pub const TRIED_STEPS: u64 = 8;
pub const TRIED_SAMPLES: u64 = 1024;
/// Strands are compared whole in up to so many pairs, and by so many bases in every pair.
pub const WHOLE_PAIRS: u64 = 8;
pub const PAIRED_BASES: usize = 10;
/// Up to this average length, comparing a few whole pairs takes no time to speak of.
pub const SHORT: u64 = 1 << 12;
/// With up to so many strings, samples far from every region are told by their position alone.
pub const FILTERED_STRINGS: usize = 64;
/// Whether an index was sorted is judged by up to so many last bases of so many strings. Four
/// different ones are in order by chance once in twelve.
pub const ENDING_BASES: usize = 1 << 16;
pub const ENDINGS: u64 = 16;
pub const TELLING_ENDINGS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Uses this kind of rows wherever it is possible, whether or not it suits.
    pub forced: Option<Kind>,
    /// Below this many rows, a thread costs more to start than it saves.
    pub rows_per_thread: usize,

    /// Below this many rows, links are the fastest and the others save little memory (`bench/run bwt-rows`).
    pub small_rows: u64,
    /// A link carries at most so many of its symbol's bits.
    pub most_low_bits: u32,
    /// Below this many rows, 32-bit links leave enough room for padding.
    pub narrow_rows: usize,
    /// So many words of runs cost nothing, and make it rare for a landing to pass several.
    pub free_runs: u64,
    /// The chapters of an `.fmd` that one thread packs at a time.
    pub chapters_at_once: usize,

    /// The least and the most rows from one cut of a column to the next, on average.
    pub column_strides: [u32; 2],
    /// The same for an index. A survey has at most a few million cuts, unless they get too far apart.
    pub index_strides: [u32; 2],
    /// The bytes that a lane writes in a round. It is an odd number of cache lines, so that lanes use
    /// different cache sets.
    pub strip: usize,

    /// The symbols that a batch of an index's strings, or of regions, aims at.
    pub batch: u64,
    /// The steps that a batch may take before a survey is the better way.
    pub patience: u64,
    /// Strings are spooled whole only if their average length is above this.
    pub spooled_average: u64,
    /// The walks in a batch of surveyed strings.
    pub batch_walks: usize,
    /// The least spacing of the samples that are kept for regions, and the most that are kept.
    pub mark_spacing: u64,
    pub most_marks: usize,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        forced: None,
        rows_per_thread: 1 << 18,
        small_rows: 1 << 21,
        most_low_bits: 32,
        narrow_rows: 4_000_000_000,
        free_runs: 4096,
        chapters_at_once: 64,
        column_strides: [32, u32::MAX],
        index_strides: [1 << 10, 1 << 14],
        strip: 17 * 64,
        batch: 1 << 20,
        patience: 1 << 24,
        spooled_average: 1 << 12,
        batch_walks: 2048,
        mark_spacing: 256,
        most_marks: 1 << 17,
    };

    #[cfg(test)]
    pub const LOWERED: Self = Self {
        forced: None,
        rows_per_thread: 1,
        small_rows: 0,
        most_low_bits: 1,
        narrow_rows: 4_000_000_000,
        free_runs: 1,
        chapters_at_once: 1,
        column_strides: [2, 2],
        index_strides: [4, 4],
        strip: 8,
        batch: 16,
        patience: 700,
        spooled_average: 0,
        batch_walks: 4,
        mark_spacing: 1,
        most_marks: 8,
    };

    /// Short walks cost a mispredicted branch each, and long ones leave lanes idle at the end.
    /// A stride that grows like √rows balances the two (`bench/run bwt`).
    pub fn column_stride(&self, rows: u64) -> u32 {
        let [least, most] = self.column_strides;
        (rows.isqrt() as u32 / 2).clamp(least, most)
    }

    /// Whether a batch with a string of this length in each lane would be given up.
    pub fn is_long(&self, len: u64, lanes: usize) -> bool {
        len.saturating_mul(lanes as u64) > self.patience
    }

    /// The steps from one mark to the next, in a string that has no samples.
    pub fn pause(&self) -> u64 {
        (self.batch / 16).max(2)
    }

    pub fn index_stride(&self, rows: u64) -> u32 {
        let [least, most] = self.index_strides;
        (rows >> 20).clamp(least.into(), most.into()) as u32
    }
}
