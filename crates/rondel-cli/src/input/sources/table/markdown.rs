//! A table in Markdown, as GitHub shows it.

use anyhow::{Result, bail};
use pulldown_cmark::{Event, Options as Extensions, Parser, Tag, TagEnd};

use super::cells::{Row, Skipped};
use crate::input::sources::Options;

/// These tags of HTML change only how their text looks. Others stay, so `5<sup>2</sup>` is no 52.
const STYLES: &[&str] = &["b", "i", "u", "em", "strong", "code", "span", "a"];

/// The header and the chosen rows of the one table that has numbers in those, if there is one.
pub fn table(
    text: &str,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Option<(Row, Vec<Row>)>> {
    let is_rule = |line: &str| {
        line.contains('|')
            && line.contains('-')
            && line.trim_matches(['|', '-', ':', ' ', '\t', '>']).is_empty()
    };
    if !text.lines().any(is_rule) {
        return Ok(None);
    }
    let (mut tables, strays) = parse(text, options);
    tables.retain(|(_, rows)| rows.iter().any(Row::could_be_data));
    if let [(first, _), (second, _), ..] = &tables[..] {
        bail!(
            "there are tables at rows {} and {}; choose one with --first-row and --last-row",
            first.line,
            second.line
        );
    }
    Ok(tables.pop().inspect(|_| strays.note("text outside the table", notes)))
}

/// Every table, and the lines with bars that are in none.
fn parse(text: &str, options: &Options) -> (Vec<(Row, Vec<Row>)>, Skipped) {
    let (mut tables, mut strays) = (Vec::<(Row, Vec<Row>)>::new(), Skipped::default());
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let (mut cells, mut cell) = (Vec::new(), None::<String>);
    for (event, bytes) in Parser::new_ext(text, Extensions::ENABLE_TABLES).into_offset_iter() {
        let line = 1 + breaks.partition_point(|&at| at < bytes.start) as u32;
        let mut row = || Row::new(line, std::mem::take(&mut cells));
        match (event, &mut cell) {
            (Event::Start(Tag::TableCell), _) => cell = Some(String::new()),
            (Event::End(TagEnd::TableCell), _) => {
                cells.extend(cell.take().map(|it| it.trim().into()))
            }
            (Event::End(TagEnd::TableHead), _) => tables.push((row(), Vec::new())),
            (Event::End(TagEnd::TableRow), _) => {
                let row = Some(row()).filter(|row| options.includes(line) && !row.is_rule());
                tables.last_mut().expect("a header comes first").1.extend(row);
            }
            (Event::Text(words) | Event::Code(words), Some(cell)) => *cell += &words,
            (Event::InlineHtml(tag), Some(cell)) => {
                match tag.split(['<', '/', ' ', '>']).find(|it| !it.is_empty()) {
                    Some("br") => cell.push(' '),
                    Some(name) if STYLES.contains(&name) || name.starts_with("!--") => {}
                    _ => *cell += &tag,
                }
            }
            (Event::Text(words), None) if words.contains('|') && options.includes(line) => {
                strays.add(Row::new(line, vec![words.into_string()]));
            }
            _ => {}
        }
    }
    (tables, strays)
}
