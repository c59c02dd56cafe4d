//! The texts that the transform is timed on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub struct Corpora {
    /// Those that count towards the geometric mean.
    main: Vec<PathBuf>,
    others: Vec<PathBuf>,
    /// 500 MB, if there is such a file.
    pub longest: Option<PathBuf>,
}

impl Corpora {
    /// The user's files if there are any, or else Debian's.
    pub fn new(target: &Path, files: &[String]) -> Self {
        if !files.is_empty() {
            return Self {
                main: files.iter().map(PathBuf::from).collect(),
                others: Vec::new(),
                longest: None,
            };
        }
        let path = |name| target.join("corpora").join(name);
        let main = ["english", "source", "genomes"].map(path).into();
        Self { main, others: vec![path("machine-code")], longest: Some(path("source-500")) }
    }

    pub fn main(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.main.iter().map(|path| read(path))
    }

    pub fn all(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.main.iter().chain(&self.others).map(|path| read(path))
    }

    /// The words of the main texts, numbered as they first appear. A genome is no word.
    pub fn tokens(&self) -> Vec<u32> {
        let (mut numbers, mut tokens) = (HashMap::new(), Vec::new());
        for (_, text) in self.main() {
            for word in text
                .split(|byte| !byte.is_ascii_alphanumeric())
                .filter(|word| (1..100).contains(&word.len()))
            {
                let next = numbers.len() as u32;
                tokens.push(*numbers.entry(word.to_vec()).or_insert(next));
            }
        }
        tokens
    }
}

fn read(path: &Path) -> (String, Vec<u8>) {
    (path.file_name().unwrap().display().to_string(), std::fs::read(path).unwrap())
}

/// A text's name with its size.
pub fn sized(name: &str, text: &[u8]) -> String {
    format!("{name}, {} MB", (text.len() + 500_000) / 1_000_000)
}

/// Texts so regular that a single chain never misses the cache.
pub fn regular(len: usize) -> [(&'static str, Vec<u8>); 3] {
    let (mut fibonacci, mut shorter) = (vec![b'a'], vec![b'b']);
    while fibonacci.len() < len {
        (fibonacci, shorter) = ([&fibonacci[..], &shorter].concat(), fibonacci);
    }
    fibonacci.truncate(len);
    let period = b"abcdefgh".iter().copied().cycle().take(len).collect();
    [("One symbol", vec![b'a'; len]), ("Period 8", period), ("Fibonacci", fibonacci)]
}
