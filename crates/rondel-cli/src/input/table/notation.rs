//! Numbers as spreadsheets write them: `1,204.5`, `1.204,5`, `1 204,5`, `12 %`, `$3`.

/// The mark before a number's fractional part. The other one may group its thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

impl Decimal {
    /// The cell as a plain number such as `-1204.5e3%`, if it is a number in this style.
    pub fn read(self, cell: &str) -> Option<String> {
        let (point, grouping) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.trim_matches(|c: char| c.is_whitespace() || CURRENCIES.contains(&c));
        let (cell, percent) =
            cell.strip_suffix('%').map_or((cell, ""), |cell| (cell.trim_end(), "%"));
        let (sign, size) = match cell.strip_prefix(['-', '−']) {
            Some(size) => ("-", size),
            None => ("", cell.strip_prefix('+').unwrap_or(cell)),
        };
        let (mantissa, exponent) = size.split_at(size.find(['e', 'E']).unwrap_or(size.len()));
        let (whole, places) = mantissa.split_once(point).unwrap_or((mantissa, ""));

        let is_mark = |c: char| c == grouping || c.is_whitespace() || matches!(c, '\'' | '’' | '_');
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let mut groups = whole.split(is_mark);
        let (first, last) = (groups.next()?, groups.next_back());
        // Indian numbers have groups of two before the last.
        let grouped = last.is_none_or(|last| {
            let leads = matches!(first.len(), 1..=3) && !first.starts_with('0');
            leads && last.len() == 3 && groups.all(|group| matches!(group.len(), 2 | 3))
        });
        let valid = grouped
            && whole.split(is_mark).all(digits)
            && digits(places)
            && whole.len() + places.len() > 0
            && exponent.get(1..).is_none_or(|exponent| exponent.parse::<i64>().is_ok());
        valid.then(|| {
            let point = if places.is_empty() { "" } else { "." };
            let tail = [point, places, exponent, percent];
            [sign].into_iter().chain(whole.split(is_mark)).chain(tail).collect()
        })
    }
}

pub fn is_number(cell: &str) -> bool {
    Decimal::Point.read(cell).or_else(|| Decimal::Comma.read(cell)).is_some()
}

/// A plain number's rough value, and the value of its last digit. For finding total rows.
pub fn estimate(plain: &str) -> (f64, f64) {
    let number = plain.trim_end_matches('%');
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, places)| places.len());
    let unit = 10f64.powf(exponent.parse().unwrap_or(0.0) - places as f64);
    let scale = if plain.ends_with('%') { 0.01 } else { 1.0 };
    (number.parse().unwrap_or(f64::NAN) * scale, unit * scale)
}
