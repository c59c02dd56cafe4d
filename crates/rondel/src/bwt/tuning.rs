//! Every threshold of the inverse, as one value. Tests lower them, so that small inputs take every path.

use super::rows::Kind;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Uses this kind of rows wherever it is possible, whether or not it suits.
    pub forced: Option<Kind>,
    /// Below this many rows, a thread costs more to start than it saves.
    pub rows_per_thread: usize,

    /// Below this many rows, links fit the cache and nothing beats them (`bench/run bwt-small`).
    pub small_rows: u64,
    /// Pairs halve the cache misses, which pays for making them from here on (`bench/run bwt-rows`).
    pub pair_rows: u64,
    /// Below this many rows, a link can be a byte and a row.
    pub plain_rows: usize,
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
    /// A lane's steps in a round, for bytes. It is an odd number of cache lines, so that lanes use
    /// different cache sets.
    pub strip: usize,

    /// The symbols that a batch of an index's strings, or of regions, aims at.
    pub batch: u64,
    /// The steps that a batch may take before a survey is the better way.
    pub patience: u64,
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
        small_rows: 1 << 22,
        pair_rows: 1 << 24,
        plain_rows: 1 << 24,
        narrow_rows: 4_000_000_000,
        free_runs: 4096,
        chapters_at_once: 64,
        column_strides: [32, u32::MAX],
        index_strides: [1 << 10, 1 << 14],
        strip: 17 * 64,
        batch: 1 << 20,
        patience: 1 << 24,
        batch_walks: 2048,
        mark_spacing: 256,
        most_marks: 1 << 17,
    };

    #[cfg(test)]
    pub const LOWERED: Self = Self {
        forced: None,
        rows_per_thread: 1,
        small_rows: 0,
        pair_rows: 0,
        plain_rows: 4,
        narrow_rows: 4_000_000_000,
        free_runs: 1,
        chapters_at_once: 1,
        column_strides: [2, 2],
        index_strides: [4, 4],
        strip: 5,
        batch: 16,
        patience: 700,
        batch_walks: 4,
        mark_spacing: 1,
        most_marks: 8,
    };

    /// Short walks cost a mispredicted branch each, and long ones leave lanes idle at the end.
    /// A stride that grows like √rows balances the two (`bench/run bwt`).
    pub fn column_stride(&self, rows: u64) -> u32 {
        let [least, most] = self.column_strides;
        (rows.isqrt() as u32).clamp(least, most)
    }

    pub fn index_stride(&self, rows: u64) -> u32 {
        let [least, most] = self.index_strides;
        (rows >> 20).clamp(least.into(), most.into()) as u32
    }
}
