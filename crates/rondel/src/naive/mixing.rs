//! The rules of a mix and of a plan.

use num_bigint::BigUint;

use crate::Turn;

/// [`Mix`](crate::Mix), from each phase's first turn and whole weights. O(k²) a turn.
pub fn mix<'a>(phases: &'a [(u64, &[u64])]) -> impl Iterator<Item = Turn> + use<'a> {
    let mut counts = vec![0; phases.iter().map(|(_, weights)| weights.len()).max().unwrap_or(0)];
    (0..=u64::MAX).map_while(move |turn| {
        let (_, weights) = phases.iter().rfind(|&&(start, _)| start <= turn)?;
        let source = mix_source(weights, turn);
        counts[source] += 1;
        Some(Turn { source, position: counts[source] - 1 })
    })
}

/// The source that one phase of a [`Mix`](crate::Mix) gives a turn to. O(k²).
pub fn mix_source(weights: &[u64], turn: u64) -> usize {
    Tree::new(weights).source(turn.into(), &Tree::plain)
}

/// A [`Plan`](crate::Plan) that drains, from its phases and each source's limit. O(k³) a turn.
pub fn drain(phases: &[(u64, &[u64])], limits: &[u64]) -> impl Iterator<Item = Turn> + use<> {
    let (phases, limits): (Vec<_>, _) = (
        phases.iter().map(|&(start, weights)| (start, weights.to_vec())).collect(),
        limits.to_vec(),
    );
    let (mut counts, mut weights) = (vec![0; limits.len()], Vec::new());
    // Once this phase drains: each source's turns in the tree by then, and the most it may have.
    let mut draining: Option<(Vec<u128>, Vec<u128>)> = None;
    (0..=u64::MAX).map_while(move |turn| {
        let left = |source: usize| u128::from(limits[source] - counts[source]);
        if let Some((_, planned)) = phases.iter().find(|&&(start, _)| start == turn) {
            weights = (0..planned.len())
                .map(|source| if left(source) > 0 { planned[source] } else { 0 })
                .collect();
            draining = None;
        }
        (0..weights.len()).find(|&source| weights[source] > 0 && left(source) > 0)?;
        let tree = Tree::new(&weights);
        if draining.is_none() && left(tree.source(turn.into(), &Tree::plain)) == 0 {
            let had: Vec<u128> =
                (0..weights.len()).map(|source| tree.count(source, turn.into())).collect();
            let most = (0..weights.len()).map(|source| had[source] + left(source)).collect();
            draining = Some((had, most));
        }
        let source = match &draining {
            Some((had, most)) => {
                tree.source(turn.into(), &|tree, turns| tree.drained(&weights, had, most, turns))
            }
            None => tree.source(turn.into(), &Tree::plain),
        };
        counts[source] += 1;
        Some(Turn { source, position: counts[source] - 1 })
    })
}

struct Tree {
    weight: u64,
    /// The lowest is first.
    sources: Vec<usize>,
    children: Vec<Tree>,
}

/// `top / bottom`, rounded half up.
fn rounded(top: BigUint, bottom: u64) -> u128 {
    ((top * 2u8 + bottom) / bottom / 2u8).try_into().expect("a part of at most 2⁶⁴ turns")
}

impl Tree {
    fn new(weights: &[u64]) -> Self {
        let leaf = |(source, &weight)| Tree { weight, sources: vec![source], children: Vec::new() };
        let mut trees: Vec<Tree> = weights.iter().enumerate().map(leaf).collect();
        trees.retain(|tree| tree.weight > 0);

        // Join the two lightest trees, the earliest in the list on a tie, at the end of the
        // list. The first child is the one that holds the lowest source.
        while trees.len() > 1 {
            trees.sort_by_key(|tree| tree.weight);
            let mut children: Vec<Tree> = trees.drain(..2).collect();
            children.sort_by_key(|child| child.sources[0]);
            let sources = [&children[0].sources[..], &children[1].sources].concat();
            trees.push(Tree { weight: children[0].weight + children[1].weight, sources, children });
        }
        trees.remove(0)
    }

    /// The source of a turn, if `part` says how many of a node's first turns its first child takes.
    fn source(&self, turn: u128, part: &dyn Fn(&Self, u128) -> u128) -> usize {
        let [first, second] = &self.children[..] else { return self.sources[0] };
        let (before, after) = (part(self, turn), part(self, turn + 1));
        if after > before { first.source(before, part) } else { second.source(turn - before, part) }
    }

    fn plain(&self, turns: u128) -> u128 {
        rounded(BigUint::from(turns) * self.children[0].weight, self.weight)
    }

    fn count(&self, source: usize, turns: u128) -> u128 {
        match &self.children[..] {
            [first, _] if first.sources.contains(&source) => first.count(source, self.plain(turns)),
            [_, second] => second.count(source, turns - self.plain(turns)),
            _ => turns * u128::from(self.sources == [source]),
        }
    }

    fn drained(&self, weights: &[u64], had: &[u128], most: &[u128], turns: u128) -> u128 {
        // The sources that have not ended share the turns that the others leave. Any that would
        // then have too many has ended too.
        let (first, mut live) = (&self.children[0].sources, self.sources.clone());
        let ended = |among: &[usize], live: &[usize]| -> u128 {
            among.iter().filter(|it| !live.contains(it)).map(|&it| most[it]).sum()
        };
        let weight = |among: &[usize], live: &[usize]| -> u64 {
            among.iter().filter(|it| live.contains(it)).map(|&it| weights[it]).sum()
        };
        let ideal = loop {
            let (shared, total) =
                (BigUint::from(turns - ended(&self.sources, &live)), weight(&self.sources, &live));
            match live
                .iter()
                .position(|&it| &shared * weights[it] > BigUint::from(most[it]) * total)
            {
                Some(at) => live.remove(at),
                None => break ended(first, &live) + rounded(shared * weight(first, &live), total),
            };
        };
        let had = |child: &Self| -> u128 { child.sources.iter().map(|&source| had[source]).sum() };
        ideal.clamp(had(&self.children[0]), turns - had(&self.children[1]))
    }
}

/// The items of one epoch of a source in a [`Plan`](crate::Plan) that has a seed, in order. O(size).
pub fn epoch(size: u64, seed: u64, source: usize, epoch: u64, block: Option<u64>) -> Vec<u64> {
    let (key, items): (u64, Vec<u64>) =
        (splitmix(splitmix(splitmix(seed) ^ source as u64) ^ epoch), (0..size).collect());
    let Some(block) = block else { return permuted(&items, key) };
    let runs: Vec<&[u64]> = items.chunks(block as usize).collect();
    let laid_out = permuted(&runs, splitmix(key)).concat();
    let windows = laid_out.chunks((block as usize).saturating_mul(8)).zip(0..);
    windows
        .flat_map(|(window, number)| permuted(window, splitmix(splitmix(key) ^ number)))
        .collect()
}

pub(super) fn permuted<T: Copy>(things: &[T], key: u64) -> Vec<T> {
    let half =
        (3..).map(|bits| 1 << bits).find(|half| half * half >= things.len() as u64).unwrap_or(0);
    let pass = |&number: &u64| {
        let (mut high, mut low) = (number / half, number % half);
        for round in 0..12 {
            (high, low) = (low, high ^ (splitmix(key ^ (round << 32) ^ low) % half));
        }
        Some(high * half + low)
    };
    let landed = |place: u64| {
        std::iter::successors(Some(place), pass).skip(1).find_map(|at| things.get(at as usize))
    };
    (0..things.len() as u64).filter_map(landed).copied().collect()
}

pub(super) fn splitmix(state: u64) -> u64 {
    let mut z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
