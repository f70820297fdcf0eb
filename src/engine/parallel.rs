//! Chooses between one thread and many, so that a small run does not wait for threads to start.

use std::cmp::Ordering;

use rayon::prelude::*;

/// From this many objects or findings on, other threads are worth their start.
const MANY: usize = 1000;

/// The same for a rule's judgements, each of which takes far longer.
const MANY_JUDGEMENTS: usize = 200;

/// Maps cheap items, in order.
pub(super) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < MANY {
        items.iter().map(work).collect()
    } else {
        items.par_iter().map(work).collect()
    }
}

/// Runs a few jobs, each of which goes through `size` things, and gives their results in order.
pub(super) fn run_jobs<T: Send, R: Send>(
    size: usize,
    jobs: Vec<T>,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    if size < MANY {
        return jobs.into_iter().map(work).collect();
    }
    jobs.into_par_iter().with_max_len(1).map(work).collect()
}

/// Runs a judgement for each number below `count`, and gives the answers in order.
pub(super) fn judge_each<R: Send>(
    count: usize,
    judge: &(dyn Fn(usize) -> Option<R> + Sync),
) -> Vec<R> {
    if count < MANY_JUDGEMENTS {
        return (0..count).filter_map(judge).collect();
    }
    (0..count).into_par_iter().filter_map(judge).collect()
}

/// A stable sort for large items. It sorts their positions, and then moves each to its place.
pub(super) fn sort<T: Sync>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
    if items.len() < MANY {
        return items.sort_by(compare);
    }
    let mut sources = Vec::from_iter(0..items.len());
    sources.par_sort_by(|&one, &other| compare(&items[one], &items[other]));
    for start in 0..items.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            items.swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_items_are_sorted_and_equal_ones_keep_their_order() {
        let mut items = Vec::from_iter((0..3 * MANY).map(|place| (place * 7919 % 101, place)));
        let mut expected = items.clone();
        expected.sort_unstable();
        sort(&mut items, |one, other| one.0.cmp(&other.0));
        assert_eq!(items, expected);
    }
}
