//! A recipe with its data: its sources opened and packed, after any earlier stages.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rondel::recipe::{self, Recipe};
use rondel::run::{Identity, Layout, Run, Selection};

use crate::documents::Documents;
use crate::error::{Error, Result, invalid};
use crate::files::{Pulse, TokenFile};
use crate::rows::{Rows, Settings, Source};
use crate::text::{Encodings, Text};

/// The caller's own data, for the sources that have no files.
pub type Given = HashMap<String, Arc<dyn Source>>;

/// Where a recipe came from.
pub struct Origin {
    /// What messages call it. Without this, they give no lines either.
    pub name: Option<String>,
    /// What its paths are relative to.
    pub folder: PathBuf,
}

/// One of a recipe's sources.
pub struct Opened {
    /// Its training rows.
    pub rows: Rows,
    /// How many documents it holds out.
    pub held: u64,
    /// Its documents, unless the caller gave them.
    pub files: Option<Arc<Documents>>,
}

/// A recipe, ready to run.
pub struct Stage {
    /// What it says.
    pub recipe: Recipe,
    /// Its sources, in order.
    pub sources: Vec<Opened>,
    /// Its turns.
    pub run: Run,
}

/// What stays the same through a chain of stages.
struct Opener<'a> {
    given: &'a Given,
    pulse: Pulse<'a>,
    /// The recipes that `after` has led to.
    followed: Vec<PathBuf>,
    /// The stages that are open, earliest first, each with the turn at which it was left.
    earlier: Vec<(Stage, u64)>,
}

impl Stage {
    /// Reads a recipe, and opens all that it names.
    pub fn open(bytes: &[u8], origin: &Origin, given: &Given, pulse: Pulse) -> Result<Self> {
        let mut opener = Opener { given, pulse, followed: Vec::new(), earlier: Vec::new() };
        let stage = opener.stage(bytes, origin)?;
        let stages = || opener.earlier.iter().map(|(stage, _)| stage).chain([&stage]);
        match given.keys().filter(|name| stages().all(|it| it.index(name).is_none())).min() {
            Some(name) => {
                invalid(format!("data is given for '{name}', but the recipe has no such source"))
            }
            None => Ok(stage),
        }
    }

    /// The index of the source with this name.
    pub fn index(&self, name: &str) -> Option<usize> {
        self.recipe.sources.iter().position(|source| source.name == name)
    }

    /// What a saved state knows each source by.
    pub fn identities(&self) -> Vec<Identity> {
        self.sources.iter().map(|source| source.rows.identity()).collect()
    }
}

impl Origin {
    /// That of a file.
    pub fn of(path: &Path) -> Self {
        Self {
            name: Some(path.display().to_string()),
            folder: path.parent().unwrap_or(path).into(),
        }
    }

    fn at(&self, line: Option<u32>, cause: Error) -> Error {
        let place = match (&self.name, line) {
            (Some(name), Some(line)) => format!("{name}: line {line}"),
            (Some(name), None) => name.clone(),
            (None, _) => "the recipe".into(),
        };
        Error::InRecipe { place, cause: cause.into() }
    }

    fn refusal(&self, error: recipe::Error) -> Error {
        self.at(error.line, Error::Invalid(error.reason))
    }
}

impl Opener<'_> {
    fn stage(&mut self, bytes: &[u8], origin: &Origin) -> Result<Stage> {
        let text = Text::new(bytes, Encodings::Unicode)
            .and_then(|mut it| it.read(String::new(), |_| Ok(())));
        let text = text.map_err(|error| origin.at(None, Error::Invalid(format!("{error:#}"))))?;
        let recipe = Recipe::parse(&text).map_err(|error| origin.refusal(error))?;
        if let Some(after) = &recipe.after {
            let followed = self.follow(&origin.folder.join(&after.recipe), after.turn);
            followed.map_err(|error| origin.at(Some(after.line), error))?;
        }
        let open = |source: &recipe::Source| {
            self.source(&recipe, source, &origin.folder)
                .map_err(|error| origin.at(Some(source.line), error))
        };
        let sources = recipe.sources.iter().map(open).collect::<Result<Vec<_>>>()?;
        let run = recipe.run(sources.iter().map(|it| it.rows.packing.clone()).collect());
        Ok(Stage { run: run.map_err(|error| origin.refusal(error))?, recipe, sources })
    }

    fn follow(&mut self, path: &Path, turn: u64) -> Result<()> {
        let identity = path.canonicalize().map_err(Error::io(path))?;
        if self.followed.contains(&identity) {
            return invalid(format!("{} comes after itself", path.display()));
        }
        self.followed.push(identity);
        let stage = self.stage(&fs::read(path).map_err(Error::io(path))?, &Origin::of(path))?;
        let length = stage.run.plan().length();
        if u128::from(turn) > length {
            return invalid(format!(
                "turn is {turn}, but {} has only {length} turns",
                path.display()
            ));
        }
        self.earlier.push((stage, turn));
        Ok(())
    }

    fn source(&self, recipe: &Recipe, said: &recipe::Source, folder: &Path) -> Result<Opened> {
        let cache = recipe.cache.as_ref().map(|cache| folder.join(cache));
        let name = &said.name;
        // A source may sit out a stage, and then goes on from the last that had it.
        let past = self
            .earlier
            .iter()
            .rev()
            .find_map(|(stage, turn)| Some((stage, stage.index(name)?, *turn)));
        let before = past.map(|(stage, index, _)| &stage.sources[index]);

        let files = self.files(said, before, folder, cache.as_deref())?;
        let source: Arc<dyn Source> = match (&files, self.given.get(name)) {
            (Some(files), None) => files.clone(),
            (None, Some(given)) => given.clone(),
            (Some(_), Some(_)) => {
                return invalid(format!(
                    "source '{name}' has files, and data is given for it too; expected one"
                ));
            }
            (None, None) => {
                return invalid(format!(
                    "source '{name}' has no files; name some, or from Python give its data in sources="
                ));
            }
        };
        let documents = source.bounds().len() as u64 - 1;
        let wanted = || said.holdout.as_ref().map_or(Ok(0), |holdout| holdout.of(documents));

        let (held, selection) = match past.zip(before) {
            None => wanted().map(|held| (held, Selection::Training(held)))?,
            Some(((stage, index, turn), Opened { rows, held, .. })) => {
                if (source.digest(), source.sample())
                    != (rows.source.digest(), rows.source.sample())
                {
                    return invalid(format!(
                        "source '{name}' has other documents than in the earlier stage; give new data a new name"
                    ));
                }
                if said.has_own_holdout && wanted()? != *held {
                    return invalid(format!(
                        "source '{name}' held out {held} documents in the earlier stage, and must keep those; leave out its holdout"
                    ));
                }
                (*held, Selection::Parts(stage.run.unread(index, turn)?))
            }
        };
        let layout =
            Layout { length: recipe.length, method: said.method, pad: said.pad, selection };
        Ok(Opened {
            rows: Rows::new(source, layout, Settings { has_long: said.has_long, cache })?,
            held,
            files,
        })
    }

    /// What a recipe leaves out about a source's files is as it was `before`.
    fn files(
        &self,
        said: &recipe::Source,
        before: Option<&Opened>,
        folder: &Path,
        cache: Option<&Path>,
    ) -> Result<Option<Arc<Documents>>> {
        let before = before.and_then(|it| it.files.as_ref());
        if said.files.is_empty() {
            return Ok(before.cloned());
        }
        let dtype = said.dtype.or(before.map(|it| it.files()[0].file().dtype()));
        let separator = said.separator.or(before.and_then(|it| it.separator()));
        let paths: Vec<PathBuf> = said.files.iter().map(Into::into).collect();
        let files =
            TokenFile::open_all(folder, &paths, dtype, self.pulse)?.into_iter().map(Arc::new);
        Ok(Some(Arc::new(Documents::new(files.collect(), separator, cache, self.pulse)?)))
    }
}
