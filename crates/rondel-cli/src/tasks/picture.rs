//! A grid of coloured characters, which can be shown in a terminal or as SVG.

use std::fmt::{Display, Write};

use anstyle::{Ansi256Color, Style};

use crate::output::svg;

/// Every ink but the first four has its own background, so it reads on light and dark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Faint,
    /// What the reader should not look at yet.
    Ghost,
    Strong,
    Blue,
    Green,
    Gold,
    Rose,
}

impl Ink {
    /// The background in a terminal's 256 colours, and in SVG.
    fn background(self) -> Option<(u8, &'static str)> {
        match self {
            Self::Blue => Some((153, "#cfe5ff")),
            Self::Green => Some((158, "#cdf0dc")),
            Self::Gold => Some((221, "#ffd75f")),
            Self::Rose => Some((218, "#ffc9d6")),
            _ => None,
        }
    }

    fn style(self) -> Style {
        match (self, self.background()) {
            (_, Some((colour, _))) => Ansi256Color(16).on(Ansi256Color(colour)),
            (Self::Faint | Self::Ghost, _) => Style::new().dimmed(),
            (Self::Strong, _) => Style::new().bold(),
            _ => Style::new(),
        }
    }
}

/// Lines of at most `width` characters, all of them one column wide.
pub struct Picture {
    pub width: usize,
    lines: Vec<Vec<(char, Ink)>>,
    /// Only SVG can show these.
    arrows: Vec<[Spot; 2]>,
}

/// A line, and a column in it.
pub type Spot = (usize, usize);

pub fn digits(number: impl ToString) -> usize {
    number.to_string().len()
}

impl Picture {
    pub fn new(width: usize) -> Self {
        Self { width, lines: Vec::new(), arrows: Vec::new() }
    }

    /// Starts a new line.
    pub fn line(&mut self) -> &mut Self {
        self.lines.push(Vec::new());
        self
    }

    /// Adds to the latest line, which ends with `…` if it would be too long.
    pub fn put(&mut self, ink: Ink, text: impl Display) -> &mut Self {
        let line = self.lines.last_mut().expect("a line has been started");
        line.extend(text.to_string().chars().map(|character| (character, ink)));
        if line.iter().skip(self.width).any(|&(character, _)| character != ' ') {
            // Half a number would be a wrong number.
            let fits = line[..self.width].iter().rposition(|&(character, _)| character == ' ');
            line.truncate(fits.unwrap_or(0));
            line.resize(self.width - 1, (' ', Ink::Plain));
            line.push(('…', Ink::Faint));
        }
        self
    }

    /// Where the latest line ends.
    pub fn here(&self) -> Spot {
        (self.lines.len() - 1, self.lines.last().map_or(0, Vec::len))
    }

    pub fn arrow(&mut self, from: Spot, to: Spot) {
        self.arrows.push([from, to]);
    }

    /// Adds a paragraph, wrapped at spaces.
    pub fn say(&mut self, ink: Ink, text: impl Display) -> &mut Self {
        let (width, mut used) = (self.width.min(84), 0);
        self.line();
        for word in text.to_string().split(' ') {
            let len = word.chars().count();
            if used > 0 && used + 1 + len > width {
                self.line();
                used = 0;
            }
            self.put(ink, if used > 0 { " " } else { "" }).put(ink, word);
            used += usize::from(used > 0) + len;
        }
        self
    }

    /// Says `label` and the first of some numbers.
    pub fn list(&mut self, label: &str, numbers: impl ExactSizeIterator<Item = u64>) {
        const SHOWN: usize = 24;
        let more = if numbers.len() > SHOWN {
            format!(" … (the first {SHOWN} of {})", numbers.len())
        } else {
            String::new()
        };
        let shown: String = numbers.take(SHOWN).map(|number| format!(" {number}")).collect();
        self.say(Ink::Strong, format_args!("{label}:{shown}{more}"));
    }

    /// Each line's runs of one ink, with the columns at which they start.
    fn runs(&self) -> impl Iterator<Item = Vec<(usize, String, Ink)>> {
        self.lines.iter().map(|line| {
            let blank =
                |&(character, ink): &(char, Ink)| character == ' ' && ink.background().is_none();
            let end = line
                .iter()
                .rposition(|cell| !blank(cell))
                .map_or(0, |last| last + 1)
                .min(self.width);
            let mut column = 0;
            let run = |run: &[(char, Ink)]| {
                column += run.len();
                (
                    column - run.len(),
                    run.iter().map(|&(character, _)| character).collect(),
                    run[0].1,
                )
            };
            line[..end].chunk_by(|a, b| a.1 == b.1).map(run).collect()
        })
    }

    pub fn text(&self, colour: bool) -> String {
        let paint = |(_, text, ink): (usize, String, Ink)| {
            let style = if colour { ink.style() } else { Style::new() };
            format!("{style}{text}{style:#}")
        };
        self.runs()
            .map(|line| {
                line.into_iter().map(paint).collect::<String>().trim_end().to_owned() + "\n"
            })
            .collect()
    }

    pub fn svg(&self) -> String {
        const CELL: usize = 9;
        const LINE: usize = 24;
        const MARGIN: usize = 18;
        let (mut shapes, mut columns) = (String::new(), 0);
        for (row, line) in self.runs().enumerate() {
            for (column, text, ink) in line {
                let (x, y, len) =
                    (MARGIN + CELL * column, MARGIN + LINE * row, text.chars().count());
                columns = columns.max(column + len);
                if let Some((_, fill)) = ink.background() {
                    let width = CELL * len - 2;
                    let _ = writeln!(
                        shapes,
                        r#"<rect x="{}" y="{y}" width="{width}" height="22" rx="4" fill="{fill}"/>"#,
                        x + 3
                    );
                }
                let look = match ink {
                    Ink::Faint => r##" fill="#59636e""##,
                    Ink::Ghost => r##" fill="#c3c8ce""##,
                    Ink::Strong | Ink::Gold => r#" font-weight="bold""#,
                    _ => "",
                };
                // Placing each word keeps the grid true in any font, with no need to keep spaces.
                let mut x = x;
                for words in text.split("  ") {
                    let indent = words.len() - words.trim_start().len();
                    if !words.trim().is_empty() {
                        let (escaped, width) =
                            (svg::escape(words.trim()), CELL * words.trim().chars().count());
                        let (x, y) = (x + CELL * indent, y + 16);
                        let _ = writeln!(
                            shapes,
                            r#"<text x="{x}" y="{y}" textLength="{width}"{look}>{escaped}</text>"#
                        );
                    }
                    x += CELL * (words.chars().count() + 2);
                }
            }
        }
        for [(from_row, from), (to_row, to)] in &self.arrows {
            let ([x1, x2], [y1, y2]) = (
                [from, to].map(|at| MARGIN + CELL * at + 2),
                [from_row, to_row].map(|at| MARGIN + LINE * at + 11),
            );
            let (middle, base) = ((x1 + x2) / 2, x2 - 8);
            let _ = writeln!(
                shapes,
                r##"<path d="M{x1} {y1}C{middle} {y1} {middle} {y2} {base} {y2}" fill="none" stroke="#0969da" stroke-width="1.5"/>"##
            );
            let _ = writeln!(shapes, r##"<path d="M{x2} {y2}l-8 -4v8z" fill="#0969da"/>"##);
        }
        let (width, height) = (2 * MARGIN + CELL * columns, 2 * MARGIN + LINE * self.lines.len());
        svg::card(width as f64, height as f64, svg::MONO, &shapes)
    }
}
