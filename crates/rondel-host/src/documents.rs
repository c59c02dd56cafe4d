//! The documents of some files, with their tokens.

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rondel::Bytes;
use rondel::pack::Piece;
use rondel::run::Layout;
use rondel::tokens::{Corpus, File, Separator};

use crate::cache;
use crate::error::Result;
use crate::files::{Pulse, TokenFile, loader};
use crate::rows::Source;
use crate::watched::Stamp;

/// The label that a loss ignores.
pub const IGNORED: i64 = -100;

/// The documents of some files, numbered on from one file to the next.
pub struct Documents {
    files: Vec<Arc<TokenFile>>,
    separator: Option<Separator>,
    corpus: Corpus,
    cache: Option<PathBuf>,
    key: String,
    digest: OnceLock<Bytes>,
}

impl Documents {
    /// Finds the documents, unless the `cache` has them.
    pub fn new(
        files: Vec<Arc<TokenFile>>,
        separator: Option<Separator>,
        cache: Option<&Path>,
        pulse: Pulse,
    ) -> Result<Self> {
        let plain: Vec<File> = files.iter().map(|it| it.file().clone()).collect();
        let mut key = format!("{separator:?}");
        for file in &plain {
            let (stamp, index) =
                (Stamp::at(file.path())?, file.index().map(Stamp::at).transpose()?);
            let path = std::path::absolute(file.path()).unwrap_or_default();
            let _ =
                write!(key, "\n{path:?} {} {:?} {stamp:?} {index:?}", file.dtype(), file.bytes());
        }
        let find = || Ok(Corpus::new(&plain, separator, loader(pulse), |_| {})?.to_bytes());
        let corpus =
            Corpus::from_bytes(&plain, cache::kept(cache, &format!("bounds {key}"), find)?);
        Ok(Self {
            files,
            separator,
            corpus,
            cache: cache.map(Into::into),
            key,
            digest: OnceLock::new(),
        })
    }

    /// Its files, in order.
    pub fn files(&self) -> &[Arc<TokenFile>] {
        &self.files
    }

    /// The token that parts documents, if one was given.
    pub fn separator(&self) -> Option<Separator> {
        self.separator
    }

    /// A document's file, and its tokens there. Panics if there is no such document.
    pub fn locate(&self, document: u64) -> (&TokenFile, Range<u64>) {
        let (file, tokens) = self.corpus.locate(document).expect("the document exists");
        (&self.files[file], tokens)
    }

    /// Writes pieces end to end, as tokens and as labels. Panics unless they exist and fit.
    pub fn fill<'a>(
        &self,
        pieces: &[Piece],
        mut tokens: &'a mut [i64],
        mut labels: &'a mut [i64],
    ) -> Result<()> {
        let place = |piece: &Piece| {
            let (file, whole) = self.locate(piece.document);
            (file, (whole.start + piece.tokens.start) as usize, piece.size() as usize)
        };
        let places: Vec<_> = pieces.iter().map(place).collect();
        // Checking a file takes a system call, so neighbours from one file share it.
        for neighbours in places.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let file = neighbours[0].0;
            let dtype = file.file().dtype();
            let mut copy = |stored: &[u8], mask: Option<&[u8]>| {
                for &(_, start, len) in neighbours {
                    let [tokens, labels] = [&mut tokens, &mut labels]
                        .map(|row| row.split_off_mut(..len).expect("the pieces fit their row"));
                    dtype.widen(&stored[start * dtype.size()..][..len * dtype.size()], tokens);
                    labels.copy_from_slice(tokens);
                    let flags = labels.iter_mut().zip(mask.map_or(&[][..], |mask| &mask[start..]));
                    flags.filter(|&(_, &flag)| flag == 0).for_each(|(label, _)| *label = IGNORED);
                }
            };
            file.read(0..file.file().tokens(), |stored| {
                file.read_mask(|mask| copy(stored, mask))
            })??;
        }
        Ok(())
    }
}

impl Source for Documents {
    fn bounds(&self) -> &[u64] {
        self.corpus.bounds()
    }

    fn key(&self) -> String {
        self.key.clone()
    }

    fn digest(&self) -> String {
        let make = || Ok(Arc::new(Layout::lengths_digest(self.bounds())) as Bytes);
        let kept = || cache::kept(self.cache.as_deref(), &format!("digest {}", self.key), make);
        let digest = self.digest.get_or_init(|| kept().expect("making it cannot fail"));
        String::from_utf8_lossy((**digest).as_ref()).into()
    }

    fn sample(&self) -> String {
        TokenFile::sample_all(self.files.iter().map(|file| file.sample()))
    }

    fn has_masks(&self) -> bool {
        self.files.iter().any(|it| it.file().mask().is_some())
    }

    fn is_masked(&self, document: u64) -> Result<bool> {
        let (file, tokens) = self.locate(document);
        let later = tokens.start as usize + 1..tokens.end as usize;
        file.read_mask(|mask| mask.is_some_and(|mask| mask[later].contains(&0)))
    }
}
