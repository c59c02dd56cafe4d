//! Sources with their weights or periods, from a list such as `5,3,2` or `web=0.67,code=0.15`.

use anyhow::{Error, Result, anyhow, bail, ensure};
use rondel::{Schedule, Weights, schedule, weights};

use super::quote;

/// Sources whose numbers are still text.
#[derive(Debug, Default)]
pub struct Sources {
    pub names: Vec<String>,
    /// Whether the names were given, rather than made from indices.
    pub named: bool,
    pub numbers: Vec<String>,
    /// Each source's row, if they came from a table.
    pub rows: Vec<u64>,
    /// Choices that the reader made, which the user should know of.
    pub notes: Vec<String>,
}

pub fn parse(list: &str) -> Result<Sources> {
    let mut sources = Sources { named: list.contains('='), ..Sources::default() };
    for (index, item) in list.split(',').enumerate() {
        let (name, number) = match item.rsplit_once('=') {
            Some((name, number)) if !name.trim().is_empty() => {
                (name.trim_matches(' ').into(), number)
            }
            None if !sources.named => (index.to_string(), item),
            _ => bail!("{} has no name; expected a name for every source or for none", quote(item)),
        };
        sources.names.push(name);
        sources.numbers.push(number.trim().into());
    }
    Ok(sources)
}

impl Sources {
    pub fn weights(&self) -> Result<Weights> {
        self.proportions("weight")
    }

    /// The schedule with these periods, and the periods in whole units.
    pub fn periods(&self) -> Result<(Schedule, Vec<u64>)> {
        let whole = self.numbers.iter().map(|number| number.parse()).collect::<Result<_, _>>();
        let periods: Vec<u64> = whole.or_else(|_| {
            let scaled = self.proportions("period")?;
            ensure!(
                scaled.is_exact(),
                "the periods have too many digits; expected whole numbers below 2^64"
            );
            Ok(scaled.as_slice().to_vec())
        })?;
        match Schedule::from_periods(&periods) {
            Err(schedule::Error::ZeroPeriod { index }) => {
                Err(self.fault("period", index, "is not above 0"))
            }
            schedule => Ok((schedule?, periods)),
        }
    }

    fn proportions(&self, what: &str) -> Result<Weights> {
        Weights::parse(&self.numbers).map_err(|error| match error {
            weights::Error::Invalid { index, reason, .. } => self.fault(what, index, reason),
            weights::Error::AllZero => anyhow!("every {what} is 0; expected at least one above 0"),
            error => error.into(),
        })
    }

    fn fault(&self, what: &str, index: usize, reason: &str) -> Error {
        let row = self.rows.get(index).map(|row| format!("row {row}: ")).unwrap_or_default();
        let name = if self.named { quote(&self.names[index]) } else { format!("source {index}") };
        anyhow!("{row}the {what} of {name}, {}, {reason}", quote(&self.numbers[index]))
    }
}
