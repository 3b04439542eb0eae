//! Shortens the names of kernels and layers so that they fit a column, and still differ.

use std::collections::HashMap;

use console::{measure_text_width, truncate_str};

use crate::analysis::kernel::plain_name;
use crate::base::text::one_line;

const GAP: &str = "...";

/// Returns each name as one printable line of at most `room` columns. Names that differ are cut so
/// that the difference shows.
pub fn shortened(names: &[&str], room: usize) -> Vec<String> {
    let plain = Vec::from_iter(names.iter().map(|name| {
        let name = one_line(name);
        // Every kernel returns void, and the room is better spent on its name.
        let name = name.strip_prefix("void ").unwrap_or(&name);
        match measure_text_width(name) <= room {
            true => name.to_owned(),
            false => plain_name(name).into_owned(),
        }
    }));
    let cut = Vec::from_iter(plain.iter().map(|name| truncate_str(name, room, GAP)));
    let mut owners = HashMap::<String, Vec<&str>>::new();
    let shorten = |at: usize| {
        let alike =
            (0..plain.len()).filter(|other| cut[*other] == cut[at] && plain[*other] != plain[at]);
        let shared = alike
            .map(|other| shared_bytes(&plain[at], &plain[other]))
            .max();
        let short = shared.map_or(cut[at].to_string(), |shared| {
            around(&plain[at], shared, room)
        });
        // Names that still look alike are numbered.
        let known = owners.entry(short.clone()).or_default();
        let number = known
            .iter()
            .position(|it| *it == names[at])
            .unwrap_or_else(|| {
                known.push(names[at]);
                known.len() - 1
            });
        match number {
            0 => short,
            _ => {
                let mark = format!(" #{}", number + 1);
                format!(
                    "{}{mark}",
                    truncate_str(&short, room.saturating_sub(mark.len()), GAP)
                )
            }
        }
    };
    (0..names.len()).map(shorten).collect()
}

fn shared_bytes(a: &str, b: &str) -> usize {
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b);
    same.map(|(c, _)| c.len_utf8()).sum()
}

/// Keeps the start of a name, and the word in which it first differs from the name most like it.
fn around(name: &str, difference: usize, room: usize) -> String {
    let head = truncate_str(name, room / 2, GAP);
    let before = name[..difference].char_indices().rev().take(room / 4);
    let word = before.take_while(|(_, c)| c.is_alphanumeric()).last();
    let mut start = word.map_or(difference, |(at, _)| at);
    // Near the name's end there is room for more of what comes before.
    let left = room.saturating_sub(measure_text_width(&head));
    for (at, _) in name[..start].char_indices().rev() {
        if measure_text_width(&name[at..]) > left {
            break;
        }
        start = at;
    }
    format!("{head}{}", truncate_str(&name[start..], left, GAP))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn names_with_a_long_common_start_show_where_they_differ() {
        let name = |functor| {
            format!(
                "void at::native::vectorized_elementwise_kernel<(int)4, at::native::{functor}, at::detail::Array<char *, (int)2>>(int, T2, T3)"
            )
        };
        let (gelu, add) = (name("GeluKernel"), name("AddFunctor"));
        assert_eq!(
            shortened(&[&gelu, &add, "void pool(float *)"], 34),
            [
                "vectorized_ele...GeluKernel, Ar...",
                "vectorized_ele...AddFunctor, Ar...",
                "pool(float *)"
            ]
        );
        let layers = [
            "/model/backbone/stage2/block1/conv1/Conv",
            "/model/backbone/stage2/block1/conv2/Conv",
        ];
        assert_eq!(
            shortened(&layers, 24),
            ["/model/ba...1/conv1/Conv", "/model/ba...1/conv2/Conv"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]
        #[test]
        fn different_names_stay_different_and_fit(
            ends in prop::collection::hash_set("[ab卷\\x1b\\n<]{0,40}", 1..8),
            room in 16..60usize,
        ) {
            let names = Vec::from_iter(ends.iter().map(|end| format!("{}{end}", "at::k".repeat(12))));
            let short = shortened(&Vec::from_iter(names.iter().map(String::as_str)), room);
            prop_assert_eq!(HashSet::<&String>::from_iter(&short).len(), names.len());
            for name in &short {
                prop_assert!(measure_text_width(name) <= room && !name.contains(char::is_control));
            }
        }
    }
}
