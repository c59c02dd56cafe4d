//! Timing on a noisy machine: contenders alternate, and ratios are taken round by round.

use std::hint::black_box;
use std::time::Instant;

/// Seconds for each round.
#[derive(Clone)]
pub struct Times(pub Vec<f64>);

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Times {
    pub fn median(&self) -> f64 {
        median(self.0.clone())
    }

    /// The median of how many times as long `other` took.
    pub fn ratio(&self, other: &Self) -> f64 {
        median(self.0.iter().zip(&other.0).map(|(ours, theirs)| theirs / ours).collect())
    }

    pub fn per(self, items: usize) -> Self {
        Self(self.0.iter().map(|time| time / items as f64).collect())
    }

    pub fn best<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.median() <= other.median() { self } else { other }
    }
}

pub fn race<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut(); N]) -> [Times; N] {
    let mut times = [(); N].map(|()| Times(Vec::new()));
    // Each leaves the caches and the free pages in some state, so the order must favour none.
    let (mut order, mut rng): ([usize; N], _) =
        (std::array::from_fn(|at| at), fastrand::Rng::with_seed(1));
    for _ in 0..rounds {
        rng.shuffle(&mut order);
        for at in order {
            let start = Instant::now();
            contenders[at]();
            times[at].0.push(start.elapsed().as_secs_f64());
        }
    }
    times
}

/// Keeps the compiler from dropping the work behind a value.
pub fn keep<T>(value: T) {
    black_box(value);
}
