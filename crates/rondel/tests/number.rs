//! The grammar of numbers, and the periods and thresholds that are made from them.

use proptest::collection::vec;
use proptest::prelude::*;
use rondel::number::{Decimal, Error};
use rondel::schedule::{self, whole_periods};
use rondel::{Number, Rule, Weights};

fn numbers(list: &str) -> Vec<Number> {
    list.split(',').map(|text| text.parse().unwrap()).collect()
}

#[test]
fn every_spelling_has_the_same_value() {
    let point = ["1204500", "1,204,500.0", "12,04,500", "1 204 500", "1'204'500", "1_204_500"];
    let dressed = ["$1204.5K", "1204.5k", "1.2045 M", ".0012045B", "+1.2045e-3G", "2409000/2"];
    for text in point.into_iter().chain(dressed).chain(["0.0000012045T", "120450000 %"]) {
        assert_eq!(
            Number::parse(text, Decimal::Point).unwrap().to_u64(),
            Some(1_204_500),
            "{text}"
        );
    }
    for text in ["1.204.500,00 €", "1\u{202f}204\u{202f}500", "1,2045M", "1,2045E+06"] {
        assert_eq!(
            Number::parse(text, Decimal::Comma).unwrap().to_u64(),
            Some(1_204_500),
            "{text}"
        );
    }
}

#[test]
fn doubtful_spellings_are_refused() {
    for text in ["1,500", "5m", "5KB", "5K%", "K", "%", "1 50", "0 500", "1/2K", "1 1/2", "1e", "٣"]
    {
        assert_eq!(text.parse::<Number>().unwrap_err(), Error::NotANumber, "{text}");
    }
    assert_eq!("−3".parse::<Number>().unwrap_err(), Error::Negative);
}

#[test]
fn products_round_down_and_say_when_they_overflow() {
    let times = |text: &str, factor| text.parse::<Number>().unwrap().times(factor);
    assert_eq!([times("0.29", 100), times("1/3", 10), times("1e30", 0)], [29, 3, 0].map(Some));
    assert_eq!([times("1", u64::MAX), times("1.1", u64::MAX)], [Some(u64::MAX), None]);
    assert_eq!(numbers("1.5,18446744073709551616").iter().find_map(Number::to_u64), None);
}

#[test]
fn each_period_need_only_fit_64_bits() {
    let whole = |list| whole_periods(&numbers(list));
    assert_eq!(whole("2,4").unwrap(), [2, 4]);
    assert_eq!(whole("0.5,1.5").unwrap(), [1, 3]);
    assert_eq!(whole("1e19,1.5e19,1").unwrap(), [10u64.pow(19), 15 * 10u64.pow(18), 1]);
    assert_eq!(whole("0.3333333333333333,1000.0,1001.0").unwrap()[2], 1001 * 10u64.pow(16));
    assert_eq!(whole("1,2e19"), Err(schedule::Error::TooPrecise));
    assert_eq!(whole("0.5,0.0"), Err(schedule::Error::ZeroPeriod { index: 1 }));
}

#[test]
fn a_share_at_the_threshold_is_kept() {
    let votes = Weights::from_integers(&[901, 50, 49]).unwrap();
    let above = |share: &str| votes.with_threshold(&share.parse().unwrap());
    assert_eq!(above("5%").unwrap().as_slice(), [901, 50, 0]);
    assert_eq!(above("0.05000000000000000000001").unwrap().as_slice(), [1, 0, 0]);
    assert_eq!(above("1e40"), Err(rondel::weights::Error::AllZero));
}

#[test]
fn rules_are_read_as_they_are_written() {
    let rules = [Rule::Adams, Rule::SainteLague, Rule::DHondt];
    assert_eq!(rules.map(|rule| rule.to_string()), ["adams", "sainte-lague", "dhondt"]);
    assert_eq!(rules.map(|rule| rule.to_string().parse()), rules.map(Ok));
    assert!("hare".parse::<Rule>().is_err());
}

proptest! {
    /// A fraction never takes the short cut that decimals do.
    #[test]
    fn decimals_match_their_fractions(parts in vec((1..=u64::MAX, 0..64u32, 0..12usize), 1..6)) {
        let parts = parts.iter().map(|&(digits, shift, places)| ((digits >> shift).max(1), places));
        let decimals = parts.clone().map(|(digits, places)| format!("{digits}e-{places}"));
        let fractions = parts.map(|(digits, places)| format!("{digits}/1{}", "0".repeat(places)));
        prop_assert_eq!(Weights::parse(decimals), Weights::parse(fractions));
    }
}
