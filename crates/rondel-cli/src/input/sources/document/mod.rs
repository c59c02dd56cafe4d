//! Finds the one collection of numbers in a JSON or YAML document.

mod collection;

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rondel::number::Decimal;
use rondel::tree::{self, Node, Value};

use super::Options;
use super::entries::Entries;
use super::table::columns::same_title;
use crate::input::quote;
use collection::Collection;

#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Yaml,
}

/// `None` if the text is no document.
pub fn syntax(text: &str, extension: &str, options: &Options) -> Option<Syntax> {
    // A table may start with a bracket too, as in `[a],1`, but then it does not end with one.
    let text = text.trim();
    let closes_early = text.lines().next().is_some_and(|line| line.contains([']', '}']));
    let bracketed = text.starts_with(['[', '{']) && (text.ends_with([']', '}']) || !closes_early);
    match extension {
        "yaml" | "yml" => Some(Syntax::Yaml),
        "json" | "jsonl" => Some(Syntax::Json),
        "md" if options.key.is_none() => None,
        _ if bracketed => Some(Syntax::Json),
        _ => options.key.is_some().then_some(Syntax::Yaml),
    }
}

pub fn read(
    text: &str,
    syntax: Syntax,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Entries> {
    let root = match syntax {
        Syntax::Json => tree::json(text),
        Syntax::Yaml => tree::yaml(text),
    };
    let root = root.map_err(|tree::Error { line, reason }| match line {
        Some(line) => anyhow!("row {line}: {reason}"),
        None => anyhow!(reason),
    })?;
    let (key, node) = match &options.key {
        Some(key) => match follow(&root, key) {
            Some(node) => (key.as_str(), node),
            None => bail!(
                "there is no key {}; expected one of {}",
                quote(key),
                keys(&search(&root, "", options))
            ),
        },
        None => ("", &root),
    };
    let (path, collection) = choose(search(node, key, options), key, options)?;
    if path != key && !is_column(&path, options) {
        let (path, flag) = (quote(&path), options.flag("key"));
        notes.push(format!("took the numbers from the key {path}; {flag} chooses another"));
    }
    let names = options.name_column.as_deref().and_then(|name| list_beside(&root, &path, name));
    let entries = collection.entries(names, options, notes);
    let mut entries = entries.with_context(|| format!("key {}", quote(&path)))?;
    // A comma can only be in a string, whose style is as open as that of a table's cell.
    let has_commas = (0..entries.len()).any(|index| entries.cell(index).contains(','));
    entries.decimal = (!has_commas).then_some(Decimal::Point);
    Ok(entries)
}

/// A collection, and the path that leads to it.
type Found<'a, 'b> = (String, Collection<'a, 'b>);

/// The only one that could be meant, of the collections at or below `key`.
fn choose<'a, 'b>(
    mut found: Vec<Found<'a, 'b>>,
    key: &str,
    options: &Options,
) -> Result<Found<'a, 'b>> {
    let flag = options.flag("key");
    if let Some(at) = found.iter().position(|(_, it)| matches!(it, Collection::Stages)) {
        let (stages, _) = found.remove(at);
        found.retain(|(_, it)| it.is_likely() && !matches!(it, Collection::Stages));
        bail!(
            "the key {} holds stages, each with its start; choose one with {flag}, and give the later ones to --then. The keys with numbers are {}",
            quote(&stages),
            keys(&found),
        );
    }
    // What the key points at is taken as it is, whatever lies below it.
    let is_named = |(path, it): &Found| path == key && (it.is_likely() || it.has_several());
    if options.key.is_some() && found.first().is_some_and(is_named) {
        found.truncate(1);
    }
    if let Some(column) = &options.column.as_ref().filter(|_| !found.is_empty()) {
        found.retain(|(path, it)| matches!(it, Collection::Records(_)) || is_column(path, options));
        ensure!(
            !found.is_empty(),
            "there is no column {}, as the numbers are not in records; drop {}",
            quote(column),
            options.flag("column"),
        );
    }
    if found.iter().any(|(_, collection)| collection.is_likely()) {
        found.retain(|(_, collection)| collection.is_likely());
    }
    ensure!(found.len() < 2, "several keys hold numbers: {}; choose one with {flag}", keys(&found));
    found
        .pop()
        .context("found no numbers; expected a list or a mapping of them, or a list of records")
}

/// Lists side by side are columns too, and their keys are the titles.
fn is_column(path: &str, options: &Options) -> bool {
    let title = path.rsplit('.').next().unwrap_or(path);
    options.column.as_ref().is_some_and(|column| same_title(title, column))
}

/// The list of scalars with this name beside the node at `path`, or else with this whole path.
fn list_beside<'a, 'b>(root: &'b Node<'a>, path: &str, name: &str) -> Option<&'b [Node<'a>]> {
    let sibling = path.rsplit_once('.').and_then(|(above, _)| follow(follow(root, above)?, name));
    match &sibling.or_else(|| follow(root, name))?.value {
        Value::List(items) if items.iter().all(|item| item.scalar().is_some()) => Some(items),
        _ => None,
    }
}

fn keys(found: &[Found]) -> String {
    found.iter().take(20).map(|(path, _)| quote(path)).collect::<Vec<_>>().join(", ")
}

/// The node at a path such as `data.stages.0`. A key may hold dots of its own.
fn follow<'a, 'b>(node: &'b Node<'a>, path: &str) -> Option<&'b Node<'a>> {
    if path.is_empty() {
        return Some(node);
    }
    children(node).find_map(|(key, child)| match path.strip_prefix(&key)? {
        "" => Some(child),
        rest => follow(child, rest.strip_prefix('.')?),
    })
}

fn children<'a, 'b>(node: &'b Node<'a>) -> Box<dyn Iterator<Item = (String, &'b Node<'a>)> + 'b> {
    match &node.value {
        Value::Scalar(_) => Box::new(std::iter::empty()),
        Value::List(items) => {
            Box::new(items.iter().enumerate().map(|(at, item)| (at.to_string(), item)))
        }
        Value::Mapping(fields) => {
            Box::new(fields.iter().map(|(key, item)| (key.to_string(), item)))
        }
    }
}

/// Every collection at or below `node`, in the order of the document, with its path.
fn search<'a, 'b>(node: &'b Node<'a>, path: &str, options: &Options) -> Vec<Found<'a, 'b>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    // A record is no collection by itself, though one of its fields may be.
    let mut pending = vec![(path.to_owned(), node, false)];
    while let Some((path, node, is_record)) = pending.pop() {
        // An alias is looked at once, however often it is used.
        let shared = match &node.value {
            Value::List(items) if Rc::strong_count(items) > 1 => Some(items.as_ptr().addr()),
            Value::Mapping(fields) if Rc::strong_count(fields) > 1 => Some(fields.as_ptr().addr()),
            _ => None,
        };
        if shared.is_some_and(|address| !seen.insert(address)) {
            continue;
        }
        let collection = Collection::of(node, options).filter(|_| !is_record);
        let has_records = collection.as_ref().is_some_and(Collection::has_records);
        let may_hold =
            |(_, child): &(String, &Node)| child.scalar().is_none_or(|text| text.contains(' '));
        let below = |(key, child)| {
            (if path.is_empty() { key } else { format!("{path}.{key}") }, child, has_records)
        };
        let start = pending.len();
        pending.extend(children(node).filter(may_hold).map(below));
        pending[start..].reverse();
        found.extend(collection.map(|collection| (path, collection)));
    }
    found
}
