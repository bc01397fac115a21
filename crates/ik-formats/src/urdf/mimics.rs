//! The `<mimic>` elements, which gear joints together.

use std::collections::HashMap;

use ik::{Joint, Limit, Transform};

use super::{
    elements::Element,
    joint::{Motion, Single},
};

/// A joint of the file, as it has been read.
pub(super) struct Parsed {
    /// Its index in the skeleton.
    pub joint: usize,
    pub rest: Transform<f64>,
    pub motion: Motion,
}

/// A joint's coordinate is `multiplier * leader's + offset`. The leader is an index among the file's joints.
#[derive(Clone, Copy)]
struct Ratio {
    leader: usize,
    multiplier: f64,
    offset: f64,
}

impl Ratio {
    /// The follower's range, from the leader's.
    fn follow(self, range: [f64; 2]) -> [f64; 2] {
        let geared = |end: f64| if self.multiplier == 0.0 { 0.0 } else { end * self.multiplier };
        sorted(range.map(|end| geared(end) + self.offset))
    }

    /// The leader's range, from the follower's.
    fn lead(self, range: [f64; 2]) -> [f64; 2] {
        sorted(range.map(|end| (end - self.offset) / self.multiplier))
    }
}

fn sorted([first, second]: [f64; 2]) -> [f64; 2] {
    [first.min(second), first.max(second)]
}

/// Makes each joint that mimics another a [`Limit::Mimic`]. `elements` and `parsed` are in the file's order.
pub(super) fn gear(
    elements: &[Element],
    by_name: &HashMap<&str, usize>,
    parsed: &mut [Parsed],
    warnings: &mut Vec<String>,
) -> Result<(), String> {
    let followers = followers(elements, by_name, parsed, warnings)?;
    // For each leader, what is left of its range.
    let mut room = HashMap::new();
    for &(index, ratio) in &followers {
        let Motion::Single(own) = parsed[index].motion else { continue };
        let Motion::Single(leader) = parsed[ratio.leader].motion else { continue };
        let left = room.entry(ratio.leader).or_insert(leader.range);
        let allowed = ratio.lead(own.range);
        let shared = [left[0].max(allowed[0]), left[1].min(allowed[1])];
        // Many grippers have a follower's limit on the wrong side of zero, and ROS pays it no heed.
        if shared[0] < shared[1] && ratio.multiplier != 0.0 {
            *left = shared;
        } else if left[0] < left[1] && ratio.multiplier != 0.0 {
            let name = elements[index].text("name")?;
            warnings.push(format!("the limit of {name:?} was ignored, as it would not let the joint that it mimics move"));
        }
    }
    for (index, ratio) in followers {
        let Motion::Single(own) = parsed[index].motion else { continue };
        parsed[index].motion = Motion::Other(match room.get(&ratio.leader) {
            Some(&range) => {
                let limit = Single { range: ratio.follow(range), ..own }.whole_limit();
                limit.mimicking(parsed[ratio.leader].joint, ratio.multiplier, ratio.offset)
            }
            // A leader that does not turn or slide stands at zero.
            None => {
                let moving = Joint::new("", None, parsed[index].rest).with_limit(own.whole_limit());
                parsed[index].rest = moving.local_at(ratio.offset).unwrap_or(parsed[index].rest);
                Limit::Fixed
            }
        });
    }
    Ok(())
}

/// Each joint that mimics another, with its ratio to the leader at the head of its line.
fn followers(
    elements: &[Element],
    by_name: &HashMap<&str, usize>,
    parsed: &[Parsed],
    warnings: &mut Vec<String>,
) -> Result<Vec<(usize, Ratio)>, String> {
    let mut ratios = vec![None::<Ratio>; elements.len()];
    let (mut reached_from, mut line) = (vec![None; elements.len()], Vec::new());
    for start in 0..elements.len() {
        let mut head = start;
        while let (Motion::Single(_), Some(_), None) =
            (parsed[head].motion, elements[head].get("<mimic>"), reached_from[head])
        {
            reached_from[head] = Some(start);
            let Some(ratio) = read(&elements[head], by_name, warnings)? else { break };
            if reached_from[ratio.leader] == Some(start) {
                return elements[head].fault("is in a loop of joints that mimic one another");
            }
            line.push((head, ratio));
            head = ratio.leader;
        }
        let mut whole =
            ratios[head].unwrap_or(Ratio { leader: head, multiplier: 1.0, offset: 0.0 });
        for (index, own) in line.drain(..).rev() {
            whole.multiplier *= own.multiplier;
            whole.offset = whole.offset * own.multiplier + own.offset;
            if !((whole.multiplier + whole.offset) as f32).is_finite() {
                return elements[index].fault("has a `mimic` that is not finite");
            }
            ratios[index] = Some(whole);
        }
    }
    Ok(ratios.into_iter().enumerate().filter_map(|(index, ratio)| Some((index, ratio?))).collect())
}

fn read(
    joint: &Element,
    by_name: &HashMap<&str, usize>,
    warnings: &mut Vec<String>,
) -> Result<Option<Ratio>, String> {
    let name = joint.text("mimic joint")?;
    let Some(&leader) = by_name.get(name) else {
        let own = joint.text("name")?;
        warnings.push(format!(
            "{own:?} moves by itself, as the file has no joint {name:?} for it to mimic"
        ));
        return Ok(None);
    };
    let multiplier = joint.number("mimic multiplier")?.unwrap_or(1.0);
    Ok(Some(Ratio { leader, multiplier, offset: joint.number("mimic offset")?.unwrap_or(0.0) }))
}
