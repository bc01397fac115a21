//! Picks the frames that a curve needs keys at.

use super::packed::{Part, Value};

/// Few frames whose keys keep the curve's `error` within `allowed` in every frame, as far as rounding lets
/// them. `error` takes a frame, and the curve's value there.
pub(super) fn pick(
    part: Part,
    values: &[Value],
    allowed: f64,
    error: impl Fn(usize, Value) -> f64,
) -> Vec<u8> {
    let stored: Vec<_> = values.iter().map(|&value| part.rounded(value)).collect();
    let error_at = |keys: &[u8], frame: u8| {
        error(frame.into(), part.curve(keys, |key| stored[usize::from(keys[key])], frame.into()))
    };
    let last = (values.len() - 1) as u8;
    let holds = |keys: &[u8], from: u8, to: u8| {
        let is_key = |frame: &u8| keys.binary_search(frame).is_ok();
        (from..=to).all(|frame| is_key(&frame) || error_at(keys, frame) <= allowed)
    };
    if holds(&[last / 2], 0, last) {
        return vec![last / 2];
    }

    // Each span that strays gets a key where it strays most, until none does.
    let mut keys = vec![0, last];
    loop {
        let worst = |span: &[u8]| {
            let errors = (span[0] + 1..span[1]).map(|frame| (error_at(&keys, frame), frame));
            errors.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > allowed).map(|it| it.1)
        };
        let added: Vec<_> = keys.windows(2).filter_map(worst).collect();
        if added.is_empty() {
            break;
        }
        keys.extend(added);
        keys.sort_unstable();
    }

    // Later keys make some earlier ones needless. A key shapes two spans on each side of it.
    for index in (1..keys.len() - 1).rev() {
        let key = keys.remove(index);
        let (from, to) = (keys[index.saturating_sub(2)], keys[(index + 1).min(keys.len() - 1)]);
        if error_at(&keys, key) > allowed || !holds(&keys, from, to) {
            keys.insert(index, key);
        }
    }
    keys
}
