//! JSON and YAML as one kind of tree, in which a number is still the text that was written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::fmt;
use std::rc::Rc;

use saphyr_parser::{Event, Parser, Span};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::weights::MAX_SOURCES;

const MAX_DEPTH: usize = 64;

/// Why a text is not JSON or YAML that can be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{reason}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Error {
    /// The line, counted from 1, unless the reason gives its own.
    pub line: Option<u32>,
    /// What is wrong.
    pub reason: String,
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self { line: None, reason: format!("cannot read it as JSON: {error}") }
    }
}

impl From<saphyr_parser::ScanError> for Error {
    fn from(error: saphyr_parser::ScanError) -> Self {
        Self { line: None, reason: format!("cannot read it as YAML: {error}") }
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn refuse<T>(line: u32, reason: impl fmt::Display) -> Result<T> {
    Err(Error { line: Some(line), reason: reason.to_string() })
}

fn check_depth(line: u32, depth: usize) -> Result<()> {
    if depth < MAX_DEPTH {
        Ok(())
    } else {
        refuse(line, format!("there are more than {MAX_DEPTH} levels"))
    }
}

/// A value and its place.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    /// Where it starts, counted from 1.
    pub line: u32,
    /// What it is.
    pub value: Value<'a>,
}

/// A value. Collections are shared, so an alias copies nothing.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    /// A string, a number, a flag or null, as text.
    Scalar(Cow<'a, str>),
    /// A list.
    List(Rc<[Node<'a>]>),
    /// A mapping, in the order of its keys.
    Mapping(Rc<[Field<'a>]>),
}

/// A key and its value. The node has the key's line.
pub type Field<'a> = (Cow<'a, str>, Node<'a>);

impl Node<'_> {
    /// Its text, unless it is a collection.
    pub fn scalar(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// Several documents in one file, as in JSON Lines, are a list.
    fn root(mut documents: Vec<Self>) -> Self {
        match documents.len() {
            1 => documents.remove(0),
            _ => Self { line: 1, value: Value::List(documents.into()) },
        }
    }
}

/// Readers differ over which of two values a repeated key has, so neither is taken.
fn check_keys(fields: &[Field]) -> Result<()> {
    let mut seen = HashSet::with_capacity(fields.len());
    match fields.iter().find(|(key, _)| !seen.insert(key)) {
        Some((key, node)) => {
            refuse(node.line, format!("the key {key:.40?} is repeated; expected each once"))
        }
        None => Ok(()),
    }
}

/// Reads JSON, or JSON Lines as a list.
pub fn json(text: &str) -> Result<Node<'_>> {
    let mut json = Json { text, at: 0, line: 1 };
    let documents = serde_json::Deserializer::from_str(text).into_iter();
    let documents = documents.map(|document| json.node(document?, 0));
    Ok(Node::root(documents.collect::<Result<_>>()?))
}

/// Visits the values of a JSON text in order. Byte `at` is on line `line`.
struct Json<'a> {
    text: &'a str,
    at: usize,
    line: u32,
}

impl<'a> Json<'a> {
    fn node(&mut self, raw: &'a RawValue, depth: usize) -> Result<Node<'a>> {
        let (raw, passed) = (raw.get(), self.at);
        self.at = raw.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text[passed..self.at].matches('\n').count() as u32;
        let line = self.line;
        check_depth(line, depth)?;

        let value = if raw.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(raw)?;
            Value::List(
                items.into_iter().map(|item| self.node(item, depth + 1)).collect::<Result<_>>()?,
            )
        } else if raw.starts_with('{') {
            let fields =
                serde_json::Deserializer::from_str(raw).deserialize_map(Fields)?.into_iter();
            let field = |(key, item)| Ok((scalar(key)?, self.node(item, depth + 1)?));
            let fields: Rc<[Field]> =
                fields.map(|(key, item)| (key.get(), item)).map(field).collect::<Result<_>>()?;
            check_keys(&fields)?;
            Value::Mapping(fields)
        } else {
            Value::Scalar(scalar(raw)?)
        };
        Ok(Node { line, value })
    }
}

fn scalar(raw: &str) -> Result<Cow<'_, str>> {
    Ok(if raw.contains('\\') {
        serde_json::from_str::<String>(raw)?.into()
    } else {
        raw.trim_matches('"').into()
    })
}

/// An object's fields in order, with both of two that have one key.
struct Fields;

impl<'a> Visitor<'a> for Fields {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut fields: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect()
    }
}

/// Reads YAML, with its aliases and merge keys. Several documents are a list.
pub fn yaml(text: &str) -> Result<Node<'_>> {
    let mut yaml = Yaml { events: Parser::new_from_str(text), anchors: HashMap::new(), merged: 0 };
    Ok(Node::root(yaml.nodes(0)?))
}

struct Yaml<'a, E> {
    events: E,
    anchors: HashMap<usize, Value<'a>>,
    /// The fields that merge keys have copied, which can be far more than the file holds.
    merged: usize,
}

impl<'a, E: Iterator<Item = Result<(Event<'a>, Span), saphyr_parser::ScanError>>> Yaml<'a, E> {
    /// The nodes up to the end of the collection that has just begun.
    fn nodes(&mut self, depth: usize) -> Result<Vec<Node<'a>>> {
        let mut nodes = Vec::new();
        while let Some((event, span)) = self.events.next().transpose()? {
            let line = span.start.line() as u32;
            check_depth(line, depth)?;
            let (anchor, value) = match event {
                Event::Scalar(text, _, anchor, _) => (anchor, Value::Scalar(text)),
                Event::SequenceStart(anchor, _) => {
                    (anchor, Value::List(self.nodes(depth + 1)?.into()))
                }
                Event::MappingStart(anchor, _) => {
                    let fields = fields(self.nodes(depth + 1)?)?;
                    (anchor, Value::Mapping(self.merge(fields)?.into()))
                }
                Event::Alias(anchor) => match self.anchors.get(&anchor) {
                    Some(value) => (0, value.clone()),
                    None => return refuse(line, "the alias is inside what it stands for"),
                },
                Event::SequenceEnd | Event::MappingEnd => break,
                _ => continue,
            };
            if anchor != 0 {
                self.anchors.insert(anchor, value.clone());
            }
            nodes.push(Node { line, value });
        }
        Ok(nodes)
    }

    /// Applies a merge key, `<<`, as PyYAML does. The merged mappings come first, last to first,
    /// and a key that comes again keeps its place and takes the new value.
    fn merge(&mut self, mut own: Vec<Field<'a>>) -> Result<Vec<Field<'a>>> {
        let Some(at) = own.iter().position(|(key, _)| key == "<<") else { return Ok(own) };
        let (_, merge) = own.remove(at);
        let bases = match &merge.value {
            Value::List(bases) => bases,
            _ => std::slice::from_ref(&merge),
        };
        let mut all = Vec::new();
        for base in bases.iter().rev() {
            let Value::Mapping(fields) = &base.value else {
                return refuse(base.line, "<< has no mapping to merge");
            };
            self.merged += fields.len();
            if self.merged > MAX_SOURCES {
                return refuse(base.line, format!("<< merges more than {MAX_SOURCES} keys"));
            }
            all.extend(fields.iter().cloned());
        }
        let (mut places, mut fields) = (HashMap::<_, usize>::new(), Vec::new());
        for (key, node) in all.into_iter().chain(own) {
            match places.entry(key.clone()) {
                Entry::Occupied(place) => fields[*place.get()] = (key, node),
                Entry::Vacant(place) => {
                    place.insert(fields.len());
                    fields.push((key, node));
                }
            }
        }
        Ok(fields)
    }
}

/// Pairs keys with the values that follow them.
fn fields(nodes: Vec<Node<'_>>) -> Result<Vec<Field<'_>>> {
    let (mut nodes, mut fields) = (nodes.into_iter(), Vec::new());
    while let (Some(key), Some(item)) = (nodes.next(), nodes.next()) {
        let Value::Scalar(name) = key.value else {
            return refuse(key.line, "found a collection as a key; expected a name");
        };
        fields.push((name, Node { line: key.line, ..item }));
    }
    check_keys(&fields)?;
    Ok(fields)
}
