//! What a checkpoint keeps of a run, and whether another run may go on from it.

use super::{Error, Run, Skips};
use crate::mix::plan::{self, Plan};

/// What a source is known by, besides its size. Each part is `None` if it cannot be told.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// Of all that decides a packed source's rows: see [`Layout::digest`](super::Layout::digest).
    pub digest: Option<String>,
    /// Of some of its tokens: see [`digest`](crate::digest).
    pub sample: Option<String>,
    /// Other digests that stored states may have for the same rows.
    pub aliases: Vec<String>,
}

impl Identity {
    fn has_digest(&self, digest: &String) -> bool {
        self.digest.iter().chain(&self.aliases).any(|own| own == digest)
    }
}

/// A run's place, and all that going on from there depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// The run's plan.
    pub plan: Plan,
    /// The first turn that has not been trained on.
    pub turn: u64,
    /// The run's skips.
    pub skips: Skips,
    /// One for each source. The oldest states have none.
    pub identities: Vec<Identity>,
}

impl Run {
    /// Checks that going on from a state repeats and loses nothing, given what the sources are now.
    ///
    /// Beyond [`Plan::check_resumes`], a source that has been read must be the same, and so must the
    /// skips before the state's turn. Exclusions may change.
    pub fn check_resumes(&self, identities: &[Identity], state: &State) -> Result<(), Error> {
        let refuse = |reason| Err(plan::Error::Resume { turn: state.turn, reason }.into());
        if let Some(reason) = self.changed_source(identities, state) {
            return refuse(reason);
        }
        self.plan.check_resumes(&state.plan, state.turn)?;
        let [before, now] =
            [&state.skips, &self.skips].map(|it| Vec::from_iter(it.before(state.turn)));
        if before != now {
            return refuse(format!(
                "the skips before it were {before:?}, but are now {now:?}; keep those, and add others only from that turn on"
            ));
        }
        Ok(())
    }

    fn changed_source(&self, identities: &[Identity], state: &State) -> Option<String> {
        let read = state.plan.counts(state.turn).ok()?;
        let names = state.plan.mix().names().iter().zip(self.plan.mix().names());
        let sources = names.zip(read).zip(state.identities.iter().zip(identities));
        // A source that has not been read may change. One that has moved is the plan's to refuse.
        let mut kept = sources.filter(|(((before, now), read), _)| before == now && *read > 0);
        kept.find_map(|(((name, _), _), (before, now))| {
            let change = if before.digest.as_ref().is_some_and(|it| !now.has_digest(it)) {
                "the lengths of its documents, or how they are packed"
            } else if before.sample.is_some() && before.sample != now.sample {
                "its tokens, or the order of its files"
            } else {
                return None;
            };
            Some(format!("source '{name}' has changed, in {change}; add new data as a new source"))
        })
    }
}

#[cfg(feature = "recipe")]
mod saved {
    use serde::de::Error as _;
    use serde::{Deserialize, Serialize};
    use serde_json::Error;

    use super::{Identity, Skips, State};

    const VERSION: u64 = 2;

    /// Every state has all these keys and no nested ones, since `torch.distributed.checkpoint` loads
    /// only what a fresh state has. Version 1 had no number, and only `plan`, `turn` and `digests`.
    #[derive(Serialize, Deserialize)]
    struct Saved {
        version: Option<u64>,
        plan: String,
        turn: u64,
        /// Pairs of a start and a stop, as JSON.
        skip: Option<String>,
        #[serde(default)]
        digests: Vec<Option<String>>,
        #[serde(default)]
        samples: Vec<Option<String>>,
    }

    impl State {
        /// The JSON object that a loader's state starts from.
        pub fn to_json(&self) -> Result<String, Error> {
            let skips: Vec<_> = self.skips.ranges().iter().map(|it| [it.start, it.end]).collect();
            serde_json::to_string(&Saved {
                version: Some(VERSION),
                plan: serde_json::to_string(&self.plan)?,
                turn: self.turn,
                skip: Some(serde_json::to_string(&skips)?),
                digests: self.identities.iter().map(|it| it.digest.clone()).collect(),
                samples: self.identities.iter().map(|it| it.sample.clone()).collect(),
            })
        }

        /// Reads the state of any release up to this one. Keys that only a loader needs are passed over.
        pub fn from_json(json: &str) -> Result<Self, Error> {
            let saved: Saved = serde_json::from_str(json)?;
            if let Some(version) = saved.version.filter(|&version| version > VERSION) {
                let reason =
                    format!("it has version {version}, but this release reads up to {VERSION}");
                return Err(Error::custom(reason));
            }
            let skips: Vec<[u64; 2]> = serde_json::from_str(saved.skip.as_deref().unwrap_or("[]"))?;
            let mut samples = saved.samples.into_iter();
            let identity =
                |digest| Identity { digest, sample: samples.next().flatten(), aliases: Vec::new() };
            Ok(Self {
                plan: serde_json::from_str(&saved.plan)?,
                turn: saved.turn,
                skips: Skips::new(skips.iter().map(|it| it[0]..it[1])).map_err(Error::custom)?,
                identities: saved.digests.into_iter().map(identity).collect(),
            })
        }
    }
}
