//! The forms in which a document may hold sources.

use std::borrow::Cow;

use anyhow::{Result, ensure};

use super::tree::{Node, Value};
use crate::input::sources::table::SAMPLE;
use crate::input::sources::table::cells::Row;
use crate::input::sources::table::columns::{Columns, same_title};
use crate::input::sources::words::{Label, NUMBER_TITLES, is_figure, is_number, is_one_of};
use crate::input::sources::{Entries, Options, blend};

type Field<'a> = (Cow<'a, str>, Node<'a>);

/// An item of a list, which has no name, or a field of a mapping.
type Item<'a, 'b> = (&'b str, &'b Node<'a>);

pub enum Collection<'a, 'b> {
    /// `[3, 1]`, `{web: 3, code: 1}` or `[{web: 3}, {code: 1}]`.
    Numbers { items: Vec<Item<'a, 'b>>, wrapped: bool },
    /// `[3, web, 1, code]`, or those words in one string.
    Blend(Vec<blend::Word<'b>>),
    /// `[{name: web, weight: 3}]`, `[[web, 3]]` or `{web: {weight: 3}}`. Fields are columns.
    Records(Vec<Item<'a, 'b>>),
}

fn items<'a, 'b>(node: &'b Node<'a>) -> Vec<Item<'a, 'b>> {
    match &node.value {
        Value::Scalar(_) => Vec::new(),
        Value::List(items) => items.iter().map(|item| ("", item)).collect(),
        Value::Mapping(fields) => fields.iter().map(|(key, item): &Field| (&**key, item)).collect(),
    }
}

impl<'a, 'b> Collection<'a, 'b> {
    pub fn of(node: &'b Node<'a>, options: &Options) -> Option<Self> {
        let (all, is_list) = (items(node), matches!(node.value, Value::List(_)));
        let has_number =
            |items: &[Item]| items.iter().any(|(_, item)| item.scalar().is_some_and(is_number));
        if let Some(text) = node.scalar() {
            let words = blend::words(node.line, text);
            let is_blend = words.clone().nth(3).is_some() && blend::alternate(words.clone());
            return is_blend.then(|| Self::Blend(words.collect()));
        }
        if all.iter().all(|(_, item)| item.scalar().is_some()) {
            let words = all.iter().filter_map(|(_, item)| Some((item.line, item.scalar()?)));
            if is_list && blend::alternate(words.clone()) {
                return Some(Self::Blend(words.collect()));
            }
            return has_number(&all).then_some(Self::Numbers { items: all, wrapped: false });
        }

        let sample: Vec<Vec<Item>> = all.iter().take(SAMPLE).map(|(_, item)| items(item)).collect();
        if sample.iter().any(Vec::is_empty) || !sample.iter().any(|fields| has_number(fields)) {
            return has_number(&all).then_some(Self::Numbers { items: all, wrapped: false });
        }
        let is_lone = |(_, item): &Item| matches!(items(item)[..], [(key, _)] if !key.is_empty());
        if is_list
            && all.iter().all(is_lone)
            && sample.iter().any(|fields| fields[0].0 != sample[0][0].0)
        {
            return Some(Self::Numbers {
                items: all.iter().flat_map(|(_, item)| items(item)).collect(),
                wrapped: true,
            });
        }
        // A mapping of mappings is usually the sections of a configuration.
        let is_title = |(key, item): &Item| {
            let asked = options.column.as_ref().is_some_and(|column| same_title(key, column));
            item.scalar().is_some() && (asked || is_one_of(NUMBER_TITLES, key))
        };
        let titled = sample.iter().all(|fields| fields.iter().any(is_title));
        (is_list || titled).then_some(Self::Records(all))
    }

    pub fn has_records(&self) -> bool {
        matches!(self, Self::Records(_) | Self::Numbers { wrapped: true, .. })
    }

    /// Whether it has several sources, and is not a section with the odd number among its settings.
    pub fn is_likely(&self) -> bool {
        match self {
            Self::Numbers { items, .. } => {
                let figures = items.iter().filter(|(_, item)| item.scalar().is_some_and(is_figure));
                let flat = items.iter().all(|(_, item)| item.scalar().is_some());
                flat && items.len() > 1 && 2 * figures.count() > items.len()
            }
            Self::Blend(_) | Self::Records(_) => true,
        }
    }

    pub fn entries(&self, options: &Options, notes: &mut Vec<String>) -> Result<Entries> {
        match self {
            Self::Blend(words) => {
                blend::entries(words.iter().copied().filter(|&(row, _)| options.includes(row)))
            }
            Self::Numbers { items, .. } => {
                let mut entries = Entries::new(!items[0].0.is_empty());
                for (name, item) in items.iter().filter(|(_, item)| options.includes(item.line)) {
                    entries.push(item.line, name, item.scalar().unwrap_or("…"), Label::of(name))?;
                }
                Ok(entries)
            }
            Self::Records(records) => {
                let records = records.iter().filter(|(_, record)| options.includes(record.line));
                table(records, options, notes)
            }
        }
    }
}

/// Reads records as the rows of a table, whose titles are their keys.
fn table<'a: 'b, 'b>(
    records: impl Iterator<Item = &'b Item<'a, 'b>> + Clone,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Entries> {
    let mut titles: Vec<&str> = Vec::new();
    for (key, _) in records.clone().take(SAMPLE).flat_map(|(_, record)| items(record)) {
        if !key.is_empty() && !titles.contains(&key) && titles.len() < SAMPLE {
            titles.push(key);
        }
    }
    let row = |(_, record): &Item| {
        let (fields, text) =
            (items(record), |(_, item): &Item| item.scalar().unwrap_or("").to_owned());
        let cell = |title: &&str| {
            fields.iter().rfind(|(key, _)| key == title).map(text).unwrap_or_default()
        };
        let cells = if titles.is_empty() {
            fields.iter().map(text).collect()
        } else {
            titles.iter().map(cell).collect()
        };
        Row::new(record.line, cells)
    };
    let header = Row::new(0, titles.iter().map(|&title| title.into()).collect());
    let sample: Vec<Row> = records.clone().take(SAMPLE).map(row).collect();
    ensure!(
        sample.first().is_some_and(|row| !row.cells.is_empty()),
        "there are no records in those rows"
    );

    // The keys of a mapping are its names, so no field need be chosen for them.
    let keyed = options.name_column.is_none() && records.clone().any(|(key, _)| !key.is_empty());
    let mut choices = Vec::new();
    let columns =
        Columns::choose((!titles.is_empty()).then_some(&header), &sample, options, &mut choices)?;
    notes.extend(choices.into_iter().filter(|choice| !keyed || !choice.contains("--name-column")));
    let mut entries = Entries::new(keyed || columns.names.is_some());
    for record in records {
        let cells = row(record);
        let name = if keyed { record.0 } else { columns.name(&cells) };
        entries.push(cells.line, name, cells.cell(columns.numbers), Label::of(name))?;
    }
    Ok(entries)
}
