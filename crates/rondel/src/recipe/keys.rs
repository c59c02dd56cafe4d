//! The keys of one mapping in a recipe, and their values as the types that they must have.

use std::fmt::Display;

use crate::Number;
use crate::tree::{Error, Field, Node, Value, refuse};

/// A mapping that has only known keys.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub line: u32,
    fields: &'a [Field<'a>],
}

/// A key's value, or an item of it.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub key: &'a str,
    pub node: &'a Node<'a>,
}

impl<'a> Keys<'a> {
    /// `None` if the key is missing or null.
    pub fn get(self, key: &str) -> Option<Entry<'a>> {
        entries(self.fields).find(|entry| entry.key == key && !entry.is_null())
    }

    pub fn required(self, key: &str, meaning: &str) -> Result<Entry<'a>, Error> {
        self.get(key)
            .map_or_else(|| refuse(self.line, format!("there is no {key}; expected {meaning}")), Ok)
    }
}

fn entries<'a>(fields: &'a [Field<'a>]) -> impl Iterator<Item = Entry<'a>> {
    fields.iter().map(|(key, node)| Entry { key, node })
}

impl<'a> Entry<'a> {
    pub fn refuse<T>(self, reason: impl Display) -> Result<T, Error> {
        refuse(self.node.line, reason)
    }

    pub fn expected<T>(self, wanted: &str) -> Result<T, Error> {
        let found = match &self.node.value {
            Value::Scalar(text) => format!("{:?}", String::from_iter(text.chars().take(60))),
            Value::List(items) if items.is_empty() => "empty".into(),
            Value::List(_) => "a list".into(),
            Value::Mapping(_) => "a mapping".into(),
        };
        self.refuse(format!("{} is {found}; expected {wanted}", self.key))
    }

    fn is_null(self) -> bool {
        matches!(self.node.scalar(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    /// The entries of a mapping whose keys are names.
    pub fn named(self, wanted: &str) -> Result<impl Iterator<Item = Entry<'a>> + use<'a>, Error> {
        Ok(entries(self.fields(wanted)?))
    }

    fn fields(self, wanted: &str) -> Result<&'a [Field<'a>], Error> {
        match &self.node.value {
            Value::Mapping(fields) => Ok(fields),
            _ if self.is_null() => Ok(&[]),
            _ => self.expected(wanted),
        }
    }

    pub fn keys(self, known: &[&str]) -> Result<Keys<'a>, Error> {
        let fields = self.fields(&format!("a mapping with keys such as {}", known[0]))?;
        for entry in entries(fields) {
            entry.among("key", known)?;
        }
        Ok(Keys { line: self.node.line, fields })
    }

    /// Which of some names its key is. The error gives the nearest.
    pub fn among(self, what: &str, names: &[&str]) -> Result<usize, Error> {
        if let Some(index) = names.iter().position(|&name| name == self.key) {
            return Ok(index);
        }
        let key: String = self.key.chars().take(60).collect();
        let likeness = |name: &str| strsim::jaro_winkler(&key.to_lowercase(), name);
        let nearest = names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let nearest = nearest.copied().unwrap_or_default();
        self.refuse(format!("there is no {what} {key:?}; the nearest is {nearest:?}"))
    }

    /// The items of a list. Anything else stands for a list of one.
    pub fn items(self) -> impl Iterator<Item = Entry<'a>> {
        let nodes = match &self.node.value {
            Value::List(nodes) => nodes,
            _ => std::slice::from_ref(self.node),
        };
        nodes.iter().map(move |node| Entry { node, ..self })
    }

    pub fn read<T>(
        self,
        wanted: &str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, Error> {
        self.node.scalar().and_then(read).map_or_else(|| self.expected(wanted), Ok)
    }

    pub fn text(self, wanted: &str) -> Result<&'a str, Error> {
        self.read(wanted, |text| Some(text).filter(|text| !text.is_empty()))
    }

    pub fn number(self) -> Result<Number, Error> {
        self.read("a number of at least 0, such as 0.7, 70% or 1/3", |text| text.parse().ok())
    }

    pub fn whole(self) -> Result<u64, Error> {
        self.read("a whole number, such as 4096 or 30B", whole)
    }

    pub fn flag(self) -> Result<bool, Error> {
        self.read("true or false", |text| match &*text.to_lowercase() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        })
    }
}

pub fn whole(text: &str) -> Option<u64> {
    text.parse::<Number>().ok().filter(|number| !number.is_percent())?.to_u64()
}
