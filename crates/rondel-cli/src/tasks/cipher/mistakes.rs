//! Plants the usual mistakes in the usual solution, and checks that the suite catches each.

use std::cmp::Reverse;

use crate::tasks::Task;
use crate::tasks::suite::Case;
use crate::tasks::tests::check;

fn cipher(case: &Case, mistake: &str) -> Option<Vec<u64>> {
    let symbol = |&symbol: &u64| match mistake {
        "8-bit symbols" => Some(symbol & 0xff),
        "16-bit symbols" => Some(symbol & 0xffff),
        "table as long as the text" => Some(symbol).filter(|&symbol| symbol <= case.header[0]),
        "table one too short" => Some(symbol).filter(|&symbol| symbol < 200_000),
        _ => Some(symbol),
    };
    let column: Vec<u64> = case.numbers.iter().map(symbol).collect::<Option<_>>()?;
    let mut next: Vec<usize> = (0..column.len()).collect();
    match mistake {
        "unstable sort" => next.sort_unstable_by_key(|&row| column[row]),
        "reversed tie" => next.sort_by_key(|&row| (column[row], Reverse(row))),
        "sorting as strings" => next.sort_by_key(|&row| column[row].to_string()),
        "32-bit packed key" => {
            next.sort_by_key(|&row| (column[row] * column.len() as u64 + row as u64) as u32)
        }
        _ => next.sort_by_key(|&row| column[row]),
    }
    let follow =
        |&row: &usize| Some(if mistake == "16-bit rows" { next[row] & 0xffff } else { next[row] });
    let rows = std::iter::successors(Some(next[0]), follow).take(column.len() - 1);
    let text = rows.map(|row| column[next[row]]);
    Some(if mistake == "reading backwards" {
        text.collect::<Vec<_>>().into_iter().rev().collect()
    } else {
        text.collect()
    })
}

#[test]
fn the_cipher_suite_catches_mistakes() {
    let order = ["unstable sort", "reversed tie", "sorting as strings", "reading backwards"];
    let widths = ["8-bit symbols", "16-bit symbols", "16-bit rows", "32-bit packed key"];
    check(
        Task::Cipher,
        cipher,
        &[&order[..], &widths, &["table as long as the text", "table one too short"]].concat(),
    );
}
