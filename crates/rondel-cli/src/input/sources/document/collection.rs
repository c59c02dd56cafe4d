//! The forms in which a document may hold sources.

use anyhow::{Result, bail, ensure};

use crate::input::quote;
use crate::input::sources::Options;
use crate::input::sources::blend::{self, Order};
use crate::input::sources::entries::Entries;
use crate::input::sources::table::cells::{Row, SAMPLE};
use crate::input::sources::table::columns::{Columns, same_title};
use crate::input::sources::words::{Label, NUMBER_TITLES, is_figure, is_number, is_one_of};
use rondel::tree::{Field, Node, Value};

/// An item of a list, which has no name, or a field of a mapping.
type Item<'a, 'b> = (&'b str, &'b Node<'a>);

pub enum Collection<'a, 'b> {
    /// `[3, 1]`, `{web: 3, code: 1}` or `[{web: 3}, {code: 1}]`.
    Numbers { items: Vec<Item<'a, 'b>>, wrapped: bool },
    /// `[3, web, 1, code]`, or those words in one string.
    Blend(Order, Vec<blend::Word<'b>>),
    /// `[{name: web, weight: 3}]`, `[[web, 3]]` or `{web: {weight: 3}}`. Fields are columns.
    Records(Vec<Item<'a, 'b>>),
    /// `[[0, {web: 3}]]` or `[{start_step: 0, data: {…}}]`. The numbers are no sources'.
    Stages,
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
            let order = words.clone().nth(3).and_then(|_| Order::of(words.clone()))?;
            return Some(Self::Blend(order, words.collect()));
        }
        if all.iter().all(|(_, item)| item.scalar().is_some()) {
            let words = all.iter().filter_map(|(_, item)| Some((item.line, item.scalar()?)));
            if is_list && let Some(order) = Order::of(words.clone()) {
                return Some(Self::Blend(order, words.collect()));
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
        if is_list && !titled && sample.iter().all(|fields| is_stage(fields)) {
            return Some(Self::Stages);
        }
        (is_list || titled).then_some(Self::Records(all))
    }

    pub fn has_records(&self) -> bool {
        matches!(self, Self::Records(_) | Self::Stages | Self::Numbers { wrapped: true, .. })
    }

    /// Whether it has several sources, and is not a section with the odd number among its settings.
    pub fn is_likely(&self) -> bool {
        match self {
            Self::Numbers { items, .. } => {
                let figures = items.iter().filter(|(_, item)| item.scalar().is_some_and(is_figure));
                let flat = items.iter().all(|(_, item)| item.scalar().is_some());
                flat && items.len() > 1 && 2 * figures.count() > items.len()
            }
            Self::Blend(..) | Self::Records(_) | Self::Stages => true,
        }
    }

    /// Whether it has several numbers, whatever stands beside them.
    pub fn has_several(&self) -> bool {
        let Self::Numbers { items, .. } = self else { return true };
        items.iter().filter(|(_, item)| item.scalar().is_some_and(is_number)).count() > 1
    }

    /// `names` is a list that runs beside it, which only a plain list can use.
    pub fn entries(
        &self,
        names: Option<&[Node]>,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Entries> {
        let no_names = || {
            let Some(title) = &options.name_column else { return Ok(()) };
            bail!(
                "there is no list {} of one name for each number; drop --name-column",
                quote(title)
            )
        };
        match self {
            Self::Blend(order, words) => {
                no_names()?;
                order.entries(words.iter().copied(), options)
            }
            Self::Numbers { items, .. } => {
                let names =
                    names.filter(|names| names.len() == items.len() && items[0].0.is_empty());
                if names.is_none() {
                    no_names()?;
                }
                let mut entries = Entries::new(names.is_some() || !items[0].0.is_empty());
                for (at, &(key, item)) in items.iter().enumerate() {
                    let name = names.and_then(|names| names[at].scalar()).unwrap_or(key);
                    match item.scalar() {
                        _ if !options.includes(item.line) => {}
                        Some(number) => entries.push(item.line, name, number, Label::of(name))?,
                        None => bail!(
                            "row {}: {} is a collection among the numbers; choose it with {}, or leave it out with --first-row or --last-row",
                            item.line,
                            quote(name),
                            options.flag("key"),
                        ),
                    }
                }
                Ok(entries)
            }
            Self::Stages => unreachable!("stages are refused before one is chosen"),
            Self::Records(records) => {
                let records = records.iter().filter(|(_, record)| options.includes(record.line));
                table(records, options, notes)
            }
        }
    }
}

/// Whether a record is when something starts, and a collection that says what.
fn is_stage(fields: &[Item]) -> bool {
    let is_start = |(key, item): &Item| {
        let is_named_so = key.is_empty() || key.contains("start") || key.contains("step");
        is_named_so && item.scalar().is_some_and(is_number)
    };
    let is_pair_or_mapping = fields.len() == 2 || !fields[0].0.is_empty();
    is_pair_or_mapping
        && fields.iter().any(is_start)
        && fields.iter().any(|(_, item)| item.scalar().is_none())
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
            fields.iter().find(|(key, _)| key == title).map(text).unwrap_or_default()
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
    let choose = if keyed { Columns::of_numbers } else { Columns::choose };
    let columns = choose((!titles.is_empty()).then_some(&header), &sample, options, notes)?;
    let mut entries = Entries::new(keyed || columns.names.is_some());
    for record in records {
        let cells = row(record);
        let name = if keyed { record.0 } else { columns.name(&cells) };
        entries.push(cells.line, name, cells.cell(columns.numbers), Label::of(name))?;
    }
    Ok(entries)
}
