//! A source's documents, packed.

use std::path::PathBuf;
use std::sync::Arc;

use rondel::pack::{Long, Method, Packing};
use rondel::run::{Identity, Layout, Selection};

use crate::cache;
use crate::error::{Result, invalid};

/// Documents that can be packed.
pub trait Source: Send + Sync {
    /// 0, and then where each document ends.
    fn bounds(&self) -> &[u64];

    /// The digest of their lengths: see [`Layout::lengths_digest`].
    fn digest(&self) -> String {
        Layout::lengths_digest(self.bounds())
    }

    /// Names all that the bounds depend on, for a cache.
    fn key(&self) -> String {
        self.digest()
    }

    /// A cheap sample of their tokens: see [`rondel::digest`].
    fn sample(&self) -> String;

    /// Whether any token may be no label.
    fn has_masks(&self) -> bool;

    /// Whether one in this document is not, besides its first, which nothing predicts anyway.
    fn is_masked(&self, document: u64) -> Result<bool>;
}

/// How to pack, where that decides no row.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Whether the user said what to do with long documents. If not, masked ones are never split.
    pub has_long: bool,
    /// The folder that keeps the packing.
    pub cache: Option<PathBuf>,
}

/// A source, and which pieces of it each row holds.
#[derive(Clone)]
pub struct Rows {
    /// The documents.
    pub source: Arc<dyn Source>,
    /// All else that decides the rows.
    pub layout: Layout,
    /// How they were packed.
    pub settings: Settings,
    /// The rows.
    pub packing: Packing,
}

impl Rows {
    /// Packs a source, unless the cache has its rows.
    pub fn new(source: Arc<dyn Source>, layout: Layout, settings: Settings) -> Result<Self> {
        if !settings.has_long && layout.method == Method::BestFit(Long::Split) && source.has_masks()
        {
            check_long(&*source, &layout)?;
        }
        let pack = || layout.pack(source.bounds());
        let packing = match settings.cache.as_deref() {
            None => pack()?,
            folder => {
                let key = format!("packing {} {}", layout.digest(""), source.key());
                let bytes = cache::kept(folder, &key, || Ok(pack()?.to_bytes()))?;
                let parts = if let Selection::Parts(it) = &layout.selection {
                    Some(it.clone())
                } else {
                    None
                };
                Packing::from_bytes(bytes, parts).map_or_else(pack, Ok)?
            }
        };
        Ok(Self { source, layout, settings, packing })
    }

    /// The rows of the documents that are held out, if so many are.
    pub fn held_out(&self, documents: u64) -> Result<Self> {
        let layout = Layout { selection: Selection::HeldOut(documents), ..self.layout.clone() };
        Self::new(self.source.clone(), layout, self.settings.clone())
    }

    /// What a saved state knows them by.
    pub fn identity(&self) -> Identity {
        self.layout.identity(&self.source.digest(), self.source.sample())
    }
}

/// Splitting a chat would part its answer from its prompt.
fn check_long(source: &dyn Source, layout: &Layout) -> Result<()> {
    let mut masked = Vec::new();
    for document in layout.too_long(source.bounds())? {
        masked.extend(source.is_masked(document)?.then_some(document));
    }
    let Some(first) = masked.first() else { return Ok(()) };
    let counted = match masked.len() {
        1 => format!("1 document with masked tokens, number {first}, is"),
        many => format!("{many} documents with masked tokens, from number {first} on, are"),
    };
    invalid(format!(
        r#"{counted} longer than a row of {}, and splitting would part answers from their prompts; choose long="truncate", long="drop" or long="split", or a longer row"#,
        layout.length
    ))
}
