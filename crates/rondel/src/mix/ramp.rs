//! Changes of weights that are more than one phase: ramps, and changes that keep later ones.

use std::ops::Range;

use num_integer::Integer;

use super::{Error, Mix, check_size};
use crate::Weights;
use crate::weights::reduced;

/// Where the shares of a ramp's ends have no small common denominator, they are rounded up to this
/// many binary places. With twice the most steps as a factor, their sum still fits 64 bits.
const PLACES: u32 = 44;
const _: () = assert!(2 * super::MAX_PHASES < 1 << (63 - PLACES));

impl Mix {
    /// The mix whose shares move linearly over `turns`, from those in force at its start to
    /// `weights`, which hold from its end. O(steps · k log k).
    ///
    /// The ramp is `steps` ordinary phases, or one for each turn if that is fewer. Each has the
    /// shares of its own middle. Otherwise it is like [`then`](Self::then), and fails as that does,
    /// or if `turns` is backwards or `steps` is 0.
    pub fn ramp(&self, turns: Range<u64>, weights: &Weights, steps: u64) -> Result<Self, Error> {
        self.ramp_to(&self.then(turns.start, weights)?, turns, steps)
    }

    /// Like [`ramp`](Self::ramp), with weights matched to sources as in [`then_named`](Self::then_named).
    pub fn ramp_named(
        &self,
        turns: Range<u64>,
        names: impl IntoIterator<Item = impl Into<String>>,
        weights: &Weights,
        steps: u64,
    ) -> Result<Self, Error> {
        self.ramp_to(&self.then_named(turns.start, names, weights)?, turns, steps)
    }

    /// Replaces the last phase of `changed`, which starts with `turns`, by a ramp to it.
    fn ramp_to(&self, changed: &Self, turns: Range<u64>, steps: u64) -> Result<Self, Error> {
        let Range { start, end } = turns;
        if end < start || steps == 0 {
            return Err(Error::Ramp { start, stop: end, steps });
        }
        let (mut mix, steps) = (changed.clone(), steps.min(end - start));
        check_size(
            mix.phases.len().saturating_add(steps.try_into().unwrap_or(usize::MAX)),
            mix.names.len(),
        )?;
        let last = mix.phases.pop().expect("a mix has a phase").weights.clone();
        let mut first = self.phases_from(start)[0].weights.clone();
        first.resize(last.len(), 0);

        let [from, to] = common_shares([&first, &last], steps);
        for step in 0..steps {
            let (turn, done) =
                (u128::from(end - start) * u128::from(step) / u128::from(steps), 2 * step + 1);
            let blend =
                from.iter().zip(&to).map(|(from, to)| (2 * steps - done) * from + done * to);
            mix.push(start + turn as u64, reduced(blend.collect()));
        }
        mix.push(end, last);
        Ok(mix)
    }

    /// This mix, followed by those phases of `earlier` that start after its last.
    ///
    /// So `mix.then(turn, weights)?.keep_later(&mix)` changes the weights only until the next planned
    /// phase. Fails unless this mix has the sources of `earlier` first, or past the limits of `then`.
    pub fn keep_later(&self, earlier: &Self) -> Result<Self, Error> {
        if !self.names.starts_with(&earlier.names) {
            return Err(Error::OtherSources);
        }
        let (mut mix, last) = (self.clone(), self.phases[self.phases.len() - 1].start);
        let later = &earlier.phases_from(last)[1..];
        check_size(mix.phases.len() + later.len(), mix.names.len())?;
        for phase in later {
            let mut weights = phase.weights.clone();
            weights.resize(mix.names.len(), 0);
            mix.push(phase.start, weights);
        }
        Ok(mix)
    }
}

/// Two sets of weights, scaled to the same sum, or else to nearly that.
fn common_shares(ends: [&[u64]; 2], steps: u64) -> [Vec<u64>; 2] {
    let sum = |weights: &[u64]| u128::from(weights.iter().sum::<u64>());
    let exact = sum(ends[0]).lcm(&sum(ends[1]));
    let total = if exact.saturating_mul(2 * u128::from(steps.max(1))) < 1 << 64 {
        exact
    } else {
        1 << PLACES
    };
    ends.map(|weights| {
        let sum = sum(weights);
        weights.iter().map(|&weight| (u128::from(weight) * total).div_ceil(sum) as u64).collect()
    })
}
