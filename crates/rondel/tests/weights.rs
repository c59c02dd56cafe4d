//! Weights keep their exact proportions, or are rounded by the documented rule.

use proptest::collection::vec;
use proptest::prelude::*;
use rondel::Weights;
use rondel::weights::Error;

fn whole(list: &str) -> Vec<u64> {
    Weights::parse(list.split(',')).unwrap().as_slice().to_vec()
}

#[test]
fn only_proportions_matter() {
    for list in [
        "1,3",
        "0.25,0.75",
        "25%,75 %",
        "+2.5e-900,75E-901",
        "1/7,3/7",
        ".5,1.5",
        "1e30,3e30",
        "1.,003",
    ] {
        assert_eq!(whole(list), [1, 3], "{list}");
    }
    assert_eq!(whole("1000,1009,-0,0.0"), [1000, 1009, 0, 0]);
    assert_eq!(whole("1/2,1/3,1/5"), [15, 10, 6]);
    assert_eq!(Weights::from_integers(&[u64::MAX, u64::MAX]).unwrap().as_slice(), [1, 1]);
}

#[test]
fn a_float_is_its_shortest_decimal() {
    assert_eq!(Weights::from_f64(&[0.1, 0.2, 0.7, -0.0]).unwrap().as_slice(), [1, 2, 7, 0]);
    assert_eq!(Weights::from_f32(&[0.1, 0.2, 0.7]).unwrap().as_slice(), [1, 2, 7]);
    // Halfway between two shortest decimals, the even one wins, as in Python.
    let halfway = Weights::from_f64(&[2f64.powi(50) + 0.25, 0.1]).unwrap();
    assert_eq!(halfway.as_slice(), [11_258_999_068_426_242, 1]);
}

#[test]
fn rounding_is_pinned_and_keeps_every_source() {
    assert_eq!(whole("1e300,1e-300,0"), [1 << 63, 1, 0]);
    assert_eq!(whole("3,3,1,1e-40"), [1 << 62, 1 << 62, 1_537_228_672_809_129_302, 1,]);
    assert_eq!(whole("18446744073709551614,1"), [u64::MAX - 1, 1]);
    assert_eq!(whole("18446744073709551615,1"), [1 << 63, 1]);
    assert!(!Weights::from_f64(&[f64::MAX, 5e-324]).unwrap().is_exact());
}

#[test]
fn errors_name_the_source() {
    let long = "1".repeat(1001);
    for (value, reason) in [
        ("-3", "is negative"),
        ("NaN", "is not a number"),
        ("", "is not a number"),
        ("1_0", "is not a number"),
        ("++1", "is not a number"),
        (".", "is not a number"),
        ("1.2.3", "is not a number"),
        ("-inf", "is infinite"),
        ("1/0", "divides by 0"),
        ("1e999999999", "has an exponent beyond ±1000"),
        (&long, "is longer than 1000 characters"),
    ] {
        let error = Error::Invalid { index: 1, value: value.chars().take(40).collect(), reason };
        assert_eq!(Weights::parse(["1", value]), Err(error));
    }
    assert!(matches!(Weights::from_f64(&[1.0, f64::NAN]), Err(Error::Invalid { index: 1, .. })));
    assert_eq!(Weights::parse(["0", "0.0"]), Err(Error::AllZero));
    assert_eq!(Weights::from_integers(&[0]), Err(Error::AllZero));
    assert_eq!(Weights::from_integers(&[]), Err(Error::Empty));
    assert_eq!(Weights::from_integers(&vec![1; 10_000_001]), Err(Error::TooMany));
}

proptest! {
    #[test]
    fn scaling_changes_nothing(weights in vec((1..=u64::MAX, 0..64u32), 1..8), factor in 1..=u64::MAX, exponent in -50..50) {
        let weights: Vec<u64> = weights.iter().map(|(weight, shift)| (weight >> shift).max(1)).collect();
        let scaled = weights.iter().map(|&weight| format!("{}e{exponent}", u128::from(weight) * u128::from(factor)));
        prop_assert_eq!(Weights::parse(scaled), Weights::from_integers(&weights));
    }

    #[test]
    fn rounding_follows_the_rule(mut weights in vec(1 << 62..=u64::MAX, 4..20)) {
        weights.push(1);
        let largest = u128::from(*weights.iter().max().unwrap());
        let at = |s: u32| weights.iter().map(move |&weight| (u128::from(weight) << s).div_ceil(largest));
        let s = (0..64).rfind(|&s| at(s).sum::<u128>() < 1 << 64).unwrap();
        let rounded = Weights::from_integers(&weights)?;
        prop_assume!(at(s).next_back() == Some(1));
        prop_assert!(rounded.as_slice().iter().map(|&weight| u128::from(weight)).eq(at(s)));
    }
}
