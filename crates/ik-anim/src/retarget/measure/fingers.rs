//! Finds a hand's fingers: by a humanoid map, or else by their names, or else by their shape.

use super::{Evidence, Limb, below};
use crate::retarget::{Rotation, Vector, names};

const KNUCKLES: usize = 3;
/// A thumb reaches less than this share as far from the wrist as the longest finger does.
const THUMB_REACH: f64 = 0.85;
/// What reaches so many times as far as the usual chain is no finger.
const PROP_REACH: f64 = 1.5;
/// A relaxed finger is bent by these radians at its knuckles.
const RELAXED: [f64; KNUCKLES] = [0.25, 0.45, 0.25];

#[derive(Clone, Debug, Default)]
pub(in crate::retarget) struct Hand {
    /// The knuckles of each finger, from the thumb and from the wrist on. A thumb's first is its metacarpal, and the
    /// others' metacarpals are left out.
    pub fingers: [Vec<usize>; 5],
    /// Knuckles with the rotation vector that relaxes each, in its frame.
    pub relaxed: Vec<(usize, Vector)>,
    /// If not, its fingers hang from the forearm, and the limb's end is only one of them.
    pub has_wrist: bool,
    /// The way to the far end of the skin that its wrist carries, in its frame and in model units.
    pub palm: Vector,
}

impl Hand {
    pub(super) fn new(
        evidence: &Evidence,
        arm: &Limb,
        frames: &[Rotation],
        roles: &[(usize, String)],
    ) -> Self {
        let Evidence { skeleton, standing, .. } = evidence;
        let at = |joint: usize| standing[joint].position().coords;
        let forearm = skeleton.joints()[arm.end].parent().unwrap_or(arm.mid);
        let [own, beside] = [arm.end, forearm].map(|top| chains(evidence, top));
        let has_wrist = own.len() > 1 || beside.iter().filter(|it| it.len() > 2).count() < 3;
        let (chains, wrist) = (if has_wrist { own } else { beside }, at(arm.end));

        let role = |joint: usize| roles.iter().find(|it| it.0 == joint).map(|it| &*it.1);
        let mut fingers = <[Vec<usize>; 5]>::default();
        for joint in below(skeleton, arm.end) {
            role(joint).and_then(names::finger).into_iter().for_each(|it| fingers[it].push(joint));
        }
        if fingers.iter().all(Vec::is_empty) {
            let name = |joint: usize| skeleton.joints()[joint].name();
            let named = chains
                .iter()
                .map(|it| Some((it.iter().find_map(|&it| names::finger(name(it)))?, it)));
            let mut found: Vec<_> = named.flatten().collect();
            if found.len() < 2 {
                found = by_shape(
                    &chains,
                    wrist,
                    standing[arm.end].rotation() * frames[arm.end] * Vector::z(),
                    at,
                );
            }
            for (finger, chain) in found.into_iter().rev() {
                let is_metacarpal = finger > 0
                    && (names::is_metacarpal(name(chain[0]))
                        || (at(chain[0]) - wrist).norm()
                            < 0.8 * (at(chain[1]) - at(chain[0])).norm());
                let knuckles = chain[usize::from(is_metacarpal)..]
                    .iter()
                    .filter(|&&it| !names::is_tip(name(it)));
                fingers[finger] = knuckles.copied().take(KNUCKLES).collect();
            }
        }
        // Motion capture's single finger joints hold little but noise.
        fingers.iter_mut().filter(|it| it.len() < 2).for_each(Vec::clear);

        let bases: Vec<_> = fingers.iter().filter_map(|it| it.first()).map(|&it| at(it)).collect();
        let mut relaxed = Vec::new();
        for finger in fingers[1..].iter().filter(|it| !it.is_empty()) {
            let bone = |index: usize| at(finger[index + 1]) - at(finger[index]);
            let frame = |joint: usize| standing[joint].rotation() * frames[joint];
            let skip = usize::from(bases.len() > 2 && !fingers[0].is_empty());
            let thumbward = Some(bases[skip] - bases[bases.len() - 1]).filter(|it| it.norm() > 0.0);
            let across = thumbward.unwrap_or(frame(arm.end) * Vector::z());
            let Some(axis) =
                (bone(0).cross(&across).cross(&bone(0)) * -arm.side).try_normalize(0.0)
            else {
                continue;
            };
            // A finger that was modelled with a curl needs less.
            let curl = if finger.len() > 2 { bone(0).angle(&bone(1)) } else { 0.0 };
            let share = (1.0 - curl / RELAXED[1]).max(0.0);
            let turns = finger.iter().zip(RELAXED);
            relaxed.extend(
                turns.map(|(&joint, angle)| (joint, frame(joint).inverse() * axis * angle * share)),
            );
        }
        let own = &standing[arm.end];
        let skin = || evidence.hulls[arm.end].iter().map(|&corner| own.direction(corner));
        let way = skin().sum::<Vector>().try_normalize(0.0).unwrap_or_default();
        let palm = (own.rotation() * frames[arm.end]).inverse()
            * way
            * skin().map(|it| it.dot(&way)).fold(0.0, f64::max);
        Self { fingers, relaxed, has_wrist, palm }
    }
}

/// The unbranched lines of two joints or more that end below `top`.
fn chains(Evidence { skeleton, .. }: &Evidence, top: usize) -> Vec<Vec<usize>> {
    let (joints, mut children) = (below(skeleton, top), vec![0; skeleton.joints().len()]);
    joints.iter().filter_map(|&it| skeleton.joints()[it].parent()).for_each(|it| children[it] += 1);
    let chain = |&leaf: &usize| {
        let mut chain: Vec<_> =
            skeleton.lineage(leaf).take_while(|&it| it != top && children[it] < 2).collect();
        chain.reverse();
        chain
    };
    joints.iter().filter(|&&it| children[it] == 0).map(chain).filter(|it| it.len() > 1).collect()
}

/// The thumb is the chain that stops short, and the other fingers are counted from there. With no thumb they are counted from
/// the `front` of the hand.
fn by_shape(
    chains: &[Vec<usize>],
    wrist: Vector,
    front: Vector,
    at: impl Fn(usize) -> Vector,
) -> Vec<(usize, &Vec<usize>)> {
    let reach = |chain: &Vec<usize>| (at(chain[chain.len() - 1]) - wrist).norm();
    let mut chains: Vec<_> = chains.iter().collect();
    chains.sort_by(|a, b| reach(a).total_cmp(&reach(b)));
    // A prop is much longer than a finger, or has fewer joints than any.
    let usual = chains.get(chains.len() / 2).map_or(0.0, |it| reach(it));
    chains.retain(|it| reach(it) < PROP_REACH * usual);
    while chains.len() > 5 {
        let Some(fewest) = (0..chains.len()).min_by_key(|&it| chains[it].len()) else { break };
        chains.remove(fewest);
    }
    let [thumb, .., longest] = chains[..] else { return Vec::new() };
    if chains.len() < 5 && reach(thumb) > THUMB_REACH * reach(longest) {
        chains.sort_by(|a, b| at(b[0]).dot(&front).total_cmp(&at(a[0]).dot(&front)));
        return (1..).zip(chains).collect();
    }
    let along = (at(longest[1]) - wrist).normalize();
    let aside = |chain: &Vec<usize>| (at(chain[1]) - at(thumb[1])).cross(&along).norm();
    chains.sort_by(|a, b| aside(a).total_cmp(&aside(b)));
    chains.into_iter().enumerate().collect()
}
