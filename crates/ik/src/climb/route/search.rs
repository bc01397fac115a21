//! Looks for the nearest better stance, best first. That is usually one move away. Where it is not, the way may lead
//! through worse ones, such as a high step before a long reach.

use alloc::{boxed::Box, vec, vec::Vec};

use arrayvec::ArrayVec;

use super::{MOST_FAILURES, judge::Judge, spots::Spot};
use crate::{climb::physique::Physique, debug::Verdict};

pub(super) const MOST_MOVES: usize = 8;
const MOST_NODES: usize = 1024;
const MOST_EXPANSIONS: usize = 160;
/// A frame expands nodes until it has weighed about so many pairs of a limb and a spot.
const PAIRS_IN_A_FRAME: usize = 500;
/// So many of the last stances are not gone back to, and so many failed moves are not tried again.
const MEMORY: usize = 16;
/// A smaller gain is not worth a move, and each further move of a route has to gain this again.
const LEAST_GAIN: f64 = 0.015;
/// A route passes through no stance that is worse than its first by more than this.
const DETOUR: f64 = 0.6;
/// With a speed, it is worth this that a move can be made together with the one before it.
const PAIRING: f64 = 0.04;
/// No move is longer than so many of the limb's lengths.
const LONGEST: f64 = 1.8;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Node {
    parent: u16,
    /// The move that leads to it, as a limb and a spot.
    limb: u8,
    spot: u8,
    depth: u8,
    digest: u64,
    /// It is infinite once the node has been expanded.
    priority: f32,
}

pub(super) enum Outcome {
    Unfinished,
    Found,
    NotFound,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Search {
    nodes: Box<ArrayVec<Node, MOST_NODES>>,
    expansions: usize,
    /// The first node's score, and the limb that moved last if moves are to be paired.
    score: f64,
    last: Option<usize>,
    /// The nodes of the route that has been found, the way that it leaves, and how far it takes the body.
    route: ArrayVec<Node, MOST_MOVES>,
    remaining: f64,
    gain: f64,
    /// For each move that has failed its trial, the digests of its two stances, and of its limb and spot.
    bans: ArrayVec<[u64; 2], MOST_FAILURES>,
    /// Digests of the stances that the body has had, and of each limb and spot that it has fallen short of.
    visited: ArrayVec<u64, MEMORY>,
    ruled_out: ArrayVec<u64, MEMORY>,
    /// Each limb's spot in the node that is being expanded.
    stance: Vec<u8>,
}

/// A stance's digest is the sum of these for its limbs.
fn digest(limb: usize, key: u64) -> u64 {
    let mixed =
        (key.rotate_left(8) ^ limb as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// The digest of the move between two stances.
fn passage(from: u64, to: u64) -> u64 {
    from.rotate_left(17) ^ to
}

fn remember(list: &mut ArrayVec<u64, MEMORY>, digest: u64) {
    if list.is_full() {
        list.remove(0);
    }
    list.push(digest);
}

impl Search {
    pub fn new(limbs: usize) -> Self {
        Self { stance: vec![0; limbs], ..Self::default() }
    }

    #[cfg(feature = "record")]
    pub fn fits(&self, limbs: usize, spots: usize) -> bool {
        let fits = |it: &Node| usize::from(it.limb) < limbs && usize::from(it.spot) < spots;
        let is_tree = self.nodes.iter().enumerate().skip(1).all(|(index, it)| {
            self.nodes[..index]
                .get(usize::from(it.parent))
                .is_some_and(|above| above.depth.checked_add(1) == Some(it.depth))
        });
        let is_shallow = self.nodes.iter().all(|it| usize::from(it.depth) < MOST_MOVES);
        self.stance.len() == limbs
            && is_tree
            && is_shallow
            && self.nodes.iter().chain(&self.route).all(fits)
    }

    /// Drops the nodes, so that a recording need not keep them.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.route.clear();
    }

    pub fn forget(&mut self) {
        self.visited.clear();
        self.ruled_out.clear();
    }

    pub fn lift_bans(&mut self) {
        self.bans.clear();
    }

    pub fn rule_out(&mut self, limb: usize, key: u64) {
        remember(&mut self.ruled_out, digest(limb, key));
    }

    /// Rules out the route's move with this index.
    pub fn ban(&mut self, index: usize, spots: &[Spot]) {
        let Some(node) = self.route.get(index) else { return };
        let from = self.nodes.get(usize::from(node.parent)).map_or(0, |it| it.digest);
        _ = self.bans.try_push([
            passage(from, node.digest),
            digest(node.limb.into(), spots[usize::from(node.spot)].key),
        ]);
    }

    /// A limb that has failed twice to get to a spot is unlikely to do so from a third stance.
    fn is_banned(&self, passage: u64, own: u64) -> bool {
        self.bans.iter().any(|it| it[0] == passage)
            || self.bans.iter().filter(|it| it[1] == own).count() > 1
    }

    /// The body is to leave the stance that the search began from.
    pub fn visit(&mut self) {
        self.nodes.first().into_iter().for_each(|it| remember(&mut self.visited, it.digest));
    }

    /// Each move of the route, as a limb and a spot.
    pub fn route(&self) -> impl Iterator<Item = (usize, usize)> {
        self.route.iter().map(|it| (it.limb.into(), it.spot.into()))
    }

    pub fn remaining(&self) -> f64 {
        self.remaining
    }

    pub fn gain(&self) -> f64 {
        self.gain
    }

    pub fn begin(
        &mut self,
        physique: &Physique,
        judge: &Judge,
        spots: &[Spot],
        last: Option<usize>,
    ) {
        let held = spots[..physique.limbs.len()].iter();
        let digest = held
            .clone()
            .enumerate()
            .map(|(limb, it)| digest(limb, it.key))
            .fold(0, u64::wrapping_add);
        self.clear();
        self.nodes.push(Node { digest, ..Node::default() });
        self.score = judge.start + judge.cost(physique, &judge.fit(physique, held.clone()), held);
        (self.expansions, self.last) = (0, last);
    }

    /// Does one frame's share of the search. `note` gets each first move that it weighs.
    pub fn advance(
        &mut self,
        physique: &Physique,
        judge: &Judge,
        spots: &[Spot],
        mut note: impl FnMut(usize, &Spot, Verdict),
    ) -> Outcome {
        for _ in 0..1 + PAIRS_IN_A_FRAME / (physique.limbs.len() * spots.len()) {
            let open = self.nodes.iter().enumerate().filter(|it| it.1.priority.is_finite());
            let next = open.min_by(|a, b| a.1.priority.total_cmp(&b.1.priority));
            let Some((parent, _)) = next.filter(|_| self.expansions < MOST_EXPANSIONS) else {
                return Outcome::NotFound;
            };
            self.expansions += 1;
            let note = |limb, spot: &_, verdict| {
                if parent == 0 {
                    note(limb, spot, verdict);
                }
            };
            if let Some(end) = self.expand(physique, judge, spots, parent, note) {
                let nodes = &self.nodes;
                self.route = lineage(nodes, end).take(MOST_MOVES).collect();
                self.route.reverse();
                let moved = self.route.iter().enumerate().filter(|(index, node)| {
                    self.route[index + 1..].iter().all(|later| later.limb != node.limb)
                });
                let ahead = moved.map(|(_, it)| {
                    let [from, to] = [it.limb, it.spot].map(|spot| &spots[usize::from(spot)]);
                    (to.ahead - from.ahead) * f64::from(from.grip.is_held() && to.grip.is_held())
                });
                let count =
                    spots[..physique.limbs.len()].iter().filter(|it| it.grip.is_held()).count();
                self.gain = ahead.sum::<f64>() / count.max(1) as f64;
                return Outcome::Found;
            }
        }
        Outcome::Unfinished
    }

    /// Adds a node's children, and gives the best of them that can end a route.
    fn expand(
        &mut self,
        physique: &Physique,
        judge: &Judge,
        spots: &[Spot],
        parent: usize,
        mut note: impl FnMut(usize, &Spot, Verdict),
    ) -> Option<Node> {
        let from = self.nodes[parent];
        self.nodes[parent].priority = f32::INFINITY;
        for (limb, spot) in (0..).zip(&mut self.stance) {
            *spot =
                lineage(&self.nodes, from).find(|it| it.limb == limb).map_or(limb, |it| it.spot);
        }
        let stance = self.stance.iter().map(|&it| &spots[usize::from(it)]);
        let (fit, mut best) = (judge.fit(physique, stance.clone()), (self.score, None));
        let last = self.last.map(|it| if from.depth == 0 { it } else { from.limb.into() });
        for (limb, left) in stance.clone().enumerate() {
            let longest = LONGEST * physique.limbs[limb].length;
            let is_paired = last.is_some_and(|it| physique.may_move_together(it, limb));
            for (index, spot) in spots.iter().enumerate().filter(|it| it.1.takes >> limb & 1 == 1) {
                let is_near = !(spot.grip.is_held() && left.grip.is_held())
                    || (spot.at - left.at).length_squared() < longest * longest;
                if spot.key == left.key {
                    continue;
                }
                let flaw = if is_near {
                    fit.flaw(physique, limb, spot, stance.clone())
                } else {
                    Some(Verdict::TooFar)
                };
                if let Some(flaw) = flaw {
                    note(limb, spot, flaw);
                    continue;
                }
                let own = digest(limb, spot.key);
                let digest = from.digest.wrapping_add(own).wrapping_sub(digest(limb, left.key));
                let after = stance
                    .clone()
                    .enumerate()
                    .map(|(other, it)| if other == limb { spot } else { it });
                let fit = judge.fit(physique, after.clone());
                let (remaining, depth) =
                    (judge.remaining(physique, &fit, after.clone()), from.depth + 1);
                let score = remaining
                    + judge.cost(physique, &fit, after.clone())
                    + LEAST_GAIN * f64::from(depth);
                let ranked = score - PAIRING * f64::from(is_paired);
                let gains = score < self.score && judge.accepts(remaining, after);
                let is_end = gains && ranked < best.0;
                note(
                    limb,
                    spot,
                    match gains {
                        _ if self.ruled_out.contains(&own) => Verdict::Failed(None),
                        true if self.visited.contains(&digest) => Verdict::Visited,
                        true => Verdict::Outdone,
                        false => Verdict::NoGain,
                    },
                );
                let has_room =
                    best.1.is_none() && usize::from(depth) < MOST_MOVES && !self.nodes.is_full();
                if !(is_end || has_room)
                    || self.ruled_out.contains(&own)
                    || self.is_banned(passage(from.digest, digest), own)
                {
                    continue;
                }
                let node = Node {
                    parent: parent as u16,
                    limb: limb as u8,
                    spot: index as u8,
                    depth,
                    digest,
                    priority: score as f32,
                };
                if is_end && !self.visited.contains(&digest) {
                    (best, self.remaining) = ((ranked, Some(node)), remaining);
                } else if has_room
                    && score < self.score + DETOUR
                    && self.nodes.iter().all(|it| it.digest != digest)
                {
                    self.nodes.push(node);
                }
            }
        }
        best.1
    }
}

/// A node and those before it, but for the first, which no move leads to.
fn lineage(nodes: &[Node], node: Node) -> impl Iterator<Item = Node> {
    core::iter::successors(Some(node), |it| nodes.get(usize::from(it.parent)).copied())
        .take_while(|it| it.depth > 0)
}
