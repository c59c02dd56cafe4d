//! Which source takes each turn of a plan: the mix's own order, and after that perhaps a drain.

use std::sync::Arc;

use super::super::Mix;
use super::super::phase::{Phase, last_where};
use super::super::tree::Split;
use super::drain::Drain;
use crate::Turn;

/// The turn after the last that can be named.
pub const END: u128 = 1 << 64;

/// A phase, or the draining part of one.
#[derive(Debug)]
struct Stage {
    start: u64,
    phase: Arc<Phase>,
    drain: Option<Drain>,
}

impl Split for Stage {
    #[inline]
    fn split(&self, node: usize, turns: u64) -> (u64, bool) {
        match &self.drain {
            Some(drain) => drain.split(node, turns),
            None => self.phase.tree.split(node, turns),
        }
    }
}

#[derive(Debug)]
pub struct Order {
    /// By their starts, the first at 0. Of two with one start, the later counts.
    stages: Vec<Stage>,
    sources: usize,
    /// The order has no turn from here on.
    pub end: u128,
}

impl Order {
    pub fn plain(mix: &Mix) -> Self {
        let stage =
            |phase: &Arc<Phase>| Stage { start: phase.start, phase: phase.clone(), drain: None };
        Self { stages: mix.phases.iter().map(stage).collect(), sources: mix.names.len(), end: END }
    }

    /// The order in which a source drops out once it has given its limit.
    pub fn draining(mix: &Mix, limits: &[u64]) -> Self {
        let mut order = Self { stages: Vec::new(), sources: limits.len(), end: END };
        let (mut counts, mut intact) = (vec![0; limits.len()], true);
        let ends = mix.phases.iter().skip(1).map(|phase| u128::from(phase.start)).chain([END]);
        for (planned, end) in mix.phases.iter().zip(ends) {
            // A source that has nothing left gets no place in the tree.
            let has_left = |(source, &weight): (usize, &u64)| {
                if counts[source] < limits[source] { weight } else { 0 }
            };
            let (start, weights): (u64, Vec<u64>) =
                (planned.start, planned.weights.iter().enumerate().map(has_left).collect());
            if weights.iter().all(|&weight| weight == 0) {
                return Self { end: start.into(), ..order };
            }
            intact &= weights == planned.weights;
            let phase =
                if intact { planned.clone() } else { Arc::new(Phase::new(start, weights, counts)) };
            order.stages.push(Stage { start, phase: phase.clone(), drain: None });

            if let Some(turn) = phase.exhausted(end, limits) {
                let left: Vec<u64> = limits
                    .iter()
                    .zip(phase.counts(turn, limits.len()))
                    .map(|(limit, count)| limit - count)
                    .collect();
                let live = left.iter().zip(&phase.weights).filter(|&(_, &weight)| weight > 0);
                let dry = u128::from(turn) + live.map(|(&left, _)| u128::from(left)).sum::<u128>();
                let drain = Some(Drain::new(&phase.tree, &phase.weights, turn, &left));
                order.stages.push(Stage { start: turn, phase, drain });
                intact = false;
                if dry < end {
                    return Self { end: dry, ..order };
                }
            }
            counts = u64::try_from(end).map_or(Vec::new(), |end| order.counts(end));
        }
        order
    }

    /// The stage that `turn` is in, and those after it. None if the order is empty.
    fn stages_from(&self, turn: u64) -> &[Stage] {
        &self.stages[self.stages.partition_point(|stage| stage.start <= turn).saturating_sub(1)..]
    }

    /// Needs a turn before the end.
    #[inline]
    pub fn turn(&self, turn: u64) -> Turn {
        let Stage { phase, drain, .. } = &self.stages_from(turn)[0];
        match drain {
            Some(drain) => phase.shifted(drain.turn(&phase.tree, turn)),
            None => phase.turn(turn),
        }
    }

    /// Needs no more turns than there are.
    pub fn counts(&self, turns: u64) -> Vec<u64> {
        match self.stages_from(turns) {
            [stage, ..] => stage.phase.counts_by(stage, turns, self.sources),
            [] => vec![0; self.sources],
        }
    }

    /// Needs turns before the end, and slices of one length.
    pub fn fill(&self, start: u64, sources: &mut [u32], positions: &mut [u64]) {
        let (len, mut done) = (sources.len(), 0);
        while done < len {
            let (turn, stages) = (start + done as u64, self.stages_from(start + done as u64));
            let end =
                stages.get(1).map_or(len, |next| (next.start - start).min(len as u64) as usize);
            let (Stage { phase, drain, .. }, sources, positions) =
                (&stages[0], &mut sources[done..end], &mut positions[done..end]);
            if drain.is_none() {
                phase.tree.fill(turn, &phase.shifts, sources, positions);
            } else {
                for ((source, position), turn) in
                    sources.iter_mut().zip(positions).zip(turn..=u64::MAX)
                {
                    let turn = self.turn(turn);
                    (*source, *position) = (turn.source as u32, turn.position);
                }
            }
            done = end;
        }
    }

    /// The turn that has this source and position, if there is one before the end. O(64 d).
    pub fn turn_of(&self, wanted: Turn) -> Option<u64> {
        let last = u64::try_from(self.end.checked_sub(1)?).unwrap_or(u64::MAX);
        let count = |turns: u64| {
            let stage = &self.stages_from(turns)[0];
            let shift = stage.phase.shifts.get(wanted.source).copied().unwrap_or(0);
            stage.phase.tree.count(stage, wanted.source, turns).wrapping_add(shift)
        };
        let turn = last_where(0, last, |turns| count(turns) <= wanted.position);
        (self.turn(turn) == wanted).then_some(turn)
    }
}
