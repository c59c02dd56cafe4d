//! Whether a run may go on under another plan.

use foldhash::HashSet;

use super::super::Mix;
use super::{Error, Plan};

impl Plan {
    /// Checks that going on with this plan, after `turn` turns of `old`, repeats and skips nothing.
    ///
    /// It accepts new sources at the end, a new length, and any change from `turn` on. It refuses
    /// another past, seed or block, another size of a source already read, and reordered sources.
    /// It cannot know whether a source still has the same items. O(k) for each phase.
    pub fn check_resumes(&self, old: &Self, turn: u64) -> Result<(), Error> {
        match self.conflict(old, turn) {
            Some(reason) if turn > 0 => Err(Error::Resume { turn, reason }),
            _ => Ok(()),
        }
    }

    fn conflict(&self, old: &Self, turn: u64) -> Option<String> {
        let Ok(read) = old.counts(turn) else {
            return Some(format!("the old plan has only {} turns", old.length));
        };
        let changed = |what, before: Option<u64>, now: Option<u64>| {
            let shown = |value: Option<u64>| value.map_or("none".into(), |value| value.to_string());
            (before != now)
                .then(|| format!("the {what} was {}, but is now {}", shown(before), shown(now)))
        };
        let block = |plan: &Self| plan.options.block.map(u64::from);
        (changed("seed", old.options.seed, self.options.seed))
            .or_else(|| changed("block", block(old), block(self)))
            .or_else(|| self.changed_source(old, &read))
            .or_else(|| self.changed_past(old, turn, &read))
    }

    /// A source's place decides its ties and its shuffle, and its size decides its epochs.
    fn changed_source(&self, old: &Self, read: &[u64]) -> Option<String> {
        let names: HashSet<&String> = self.mix.names.iter().collect();
        old.mix.names.iter().enumerate().find_map(|(source, name)| {
            let (in_place, size) = (self.mix.names.get(source) == Some(name), old.sizes[source]);
            if !in_place && names.contains(name) {
                Some(format!("the sources are reordered: '{name}' was source {source}; expected the old order, with new sources at the end"))
            } else if read[source] > 0 && !in_place {
                Some(format!("source '{name}' is gone; expected it in its place, if need be with weight 0"))
            } else if read[source] > 0 && self.sizes[source] != size {
                Some(format!("the size of '{name}' was {size}, but is now {}; add new items as a new source", self.sizes[source]))
            } else {
                None
            }
        })
    }

    fn changed_past(&self, old: &Self, turn: u64, read: &[u64]) -> Option<String> {
        let (before, now) = (past(&old.mix, turn), past(&self.mix, turn));
        if let Some(at) = (0..before.len().max(now.len())).find(|&at| before.get(at) != now.get(at))
        {
            let from =
                before.get(at).into_iter().chain(now.get(at)).map(|&(start, _)| start).min()?;
            return Some(format!(
                "the weights differ from turn {from} on, which is in the past; change them from turn {turn} instead"
            ));
        }
        let Ok(counts) = self.counts(turn) else {
            return Some(format!("the new plan has only {} turns", self.length));
        };
        let source = read.iter().zip(&counts).position(|(before, now)| before != now)?;
        let (name, before, now) = (&old.mix.names[source], read[source], counts[source]);
        Some(format!(
            "the past has changed with the epochs or the drain: '{name}' had given {before} items, but now {now}"
        ))
    }
}

/// The changes of weights before a turn, without the zeros of sources that come later.
fn past(mix: &Mix, turn: u64) -> Vec<(u64, &[u64])> {
    let phases = mix.phases().take_while(|&(start, _)| start < turn);
    let used =
        |weights: &[u64]| weights.iter().rposition(|&weight| weight > 0).map_or(0, |last| last + 1);
    let mut past: Vec<_> =
        phases.map(|(start, weights)| (start, &weights[..used(weights)])).collect();
    past.dedup_by_key(|&mut (_, weights)| weights);
    past
}
