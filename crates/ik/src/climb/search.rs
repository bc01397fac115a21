//! Looks for the nearest better stance, best first. That is usually one move away. Where it is not, the
//! way may lead through worse ones, such as a high step before a long reach.

use alloc::{vec, vec::Vec};

use super::{
    physique::Physique,
    stance::{Judge, Spot, allows, strain},
    status::Move,
    wall::Site,
};
use crate::whole_body::Vector;

pub(crate) const MOST_MOVES: usize = 8;
/// Beside those that are held. A spot's index is a byte.
const MOST_SPOTS: usize = 128;
const MOST_NODES: usize = 1024;
const MOST_EXPANSIONS: usize = 160;
const MOST_BANS: usize = 40;
/// A smaller gain is not worth a move, and each further move of a route has to gain this again.
const LEAST_GAIN: f64 = 0.015;
/// Holds that are farther from every limb's ease are not looked at.
const RANGE: f64 = 2.5;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: usize,
    step: Move,
    depth: usize,
    digest: u64,
    /// Infinite once it has been expanded.
    priority: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Search {
    /// The first are those that the limbs hold. Each has its distance from the nearest limb's ease.
    spots: Vec<(Spot, f64)>,
    spot_count: usize,
    nodes: Vec<Node>,
    /// For each node, each limb's spot.
    stances: Vec<u8>,
    /// The nodes' digests, by open addressing.
    seen: Vec<u64>,
    /// Digests of moves that the body has turned out unable to make.
    bans: [u64; MOST_BANS],
    ban_count: usize,
    /// The last route, from its end back: each move, and the digest by which to ban it.
    route: [(Move, u64); MOST_MOVES],
    pub moves_left: usize,
}

/// A stance's digest is the sum of these for its limbs.
fn digest(Move { limb, hold }: Move) -> u64 {
    let mixed =
        ((hold as u64) << 8 | limb as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Of the move between two stances.
fn passage(from: u64, to: u64) -> u64 {
    from.rotate_left(17) ^ to
}

impl Search {
    pub fn new(limbs: usize) -> Self {
        Self {
            spots: vec![Default::default(); limbs + MOST_SPOTS],
            spot_count: 0,
            nodes: vec![Node::default(); MOST_NODES],
            stances: vec![0; MOST_NODES * limbs],
            seen: vec![0; 2 * MOST_NODES],
            bans: [0; MOST_BANS],
            ban_count: 0,
            route: Default::default(),
            moves_left: 0,
        }
    }

    /// Takes the `held` spots, and the free holds that are nearest to the limbs of a body at `centre`.
    pub(super) fn gather(
        &mut self,
        site: Site,
        physique: &Physique,
        centre: Vector,
        held: impl Iterator<Item = Spot>,
    ) {
        let limbs = self.spots.iter_mut().zip(held).map(|(slot, spot)| *slot = (spot, 0.0)).count();
        let mut range = RANGE * RANGE;
        self.spot_count = limbs;
        for (index, hold) in site.wall.holds.iter().enumerate() {
            let at = site.place(hold.position);
            let distances =
                physique.limbs.iter().map(|limb| (at - centre - limb.ease).length_squared());
            let distance = distances.fold(f64::MAX, f64::min);
            if distance >= range
                || !hold.is_there()
                || self.spots[..limbs].iter().any(|it| it.0.hold == index)
            {
                continue;
            }
            if self.spot_count == self.spots.len() {
                // Keep the nearer three quarters.
                let kept = MOST_SPOTS * 3 / 4;
                range = self.spots[limbs..]
                    .select_nth_unstable_by(kept, |a, b| a.1.total_cmp(&b.1))
                    .1
                    .1;
                self.spot_count = limbs + kept;
            }
            self.spots[self.spot_count] = (Spot { hold: index, at, takes: hold.takes }, distance);
            self.spot_count += 1;
        }
    }

    /// The easiest stance near `centre` among the spots, as each limb's hold.
    pub(super) fn first_stance(
        &mut self,
        physique: &Physique,
        centre: Vector,
    ) -> Option<impl Iterator<Item = usize>> {
        let (spots, limbs) = (&self.spots[..self.spot_count], physique.limbs.len());
        let ((best, trial), mut least) = (self.stances.split_at_mut(limbs), f64::MAX);
        'anchors: for (anchor, _) in spots {
            let mut middle = anchor.at - physique.limbs[0].ease;
            for (index, limb) in physique.limbs.iter().enumerate() {
                let taken = || trial[..index].iter().map(|&it| spots[usize::from(it)].0);
                let distance =
                    |spot: usize| (spots[spot].0.at - middle - limb.ease).length_squared();
                let free = (0..spots.len())
                    .filter(|&spot| allows(physique, index, spots[spot].0, taken()));
                let Some(spot) = free.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) else {
                    continue 'anchors;
                };
                trial[index] = spot as u8;
                middle = middle.lerp(spots[spot].0.at - limb.ease, 1.0 / (index + 1) as f64);
            }
            let stance = trial[..limbs].iter().map(|&it| spots[usize::from(it)].0);
            let cost = strain(physique, stance) + 0.3 * (middle - centre).length();
            if cost < least {
                least = cost;
                best.copy_from_slice(&trial[..limbs]);
            }
        }
        (least < f64::MAX).then(|| best.iter().map(|&it| spots[usize::from(it)].0.hold))
    }

    /// Looks for a route from the spots that are held, and says whether it has found one.
    pub(super) fn find_route(&mut self, physique: &Physique, judge: &Judge) -> bool {
        let limbs = physique.limbs.len();
        let held = self.spots[..limbs].iter().map(|it| it.0);
        let first =
            held.clone().enumerate().map(|(limb, spot)| digest(Move { limb, hold: spot.hold }));
        self.nodes[0] = Node { digest: first.fold(0, u64::wrapping_add), ..Node::default() };
        let (mut count, mut best) = (1, (judge.score(physique, held), None));
        self.stances[..limbs].iter_mut().enumerate().for_each(|(limb, it)| *it = limb as u8);
        self.seen.fill(0);
        self.is_new(self.nodes[0].digest);
        for _ in 0..MOST_EXPANSIONS {
            let open = (0..count).filter(|&it| self.nodes[it].priority.is_finite());
            let Some(parent) =
                open.min_by(|&a, &b| self.nodes[a].priority.total_cmp(&self.nodes[b].priority))
            else {
                break;
            };
            self.expand(physique, judge, parent, &mut count, &mut best);
            if let Some(end) = best.1 {
                let way =
                    core::iter::successors(Some(end), |node: &Node| Some(self.nodes[node.parent]));
                for (slot, node) in self.route.iter_mut().zip(way) {
                    *slot = (node.step, passage(self.nodes[node.parent].digest, node.digest));
                }
                self.moves_left = end.depth;
                return true;
            }
        }
        false
    }

    /// `best` is the lowest score so far, with its node unless that is the first.
    fn expand(
        &mut self,
        physique: &Physique,
        judge: &Judge,
        parent: usize,
        count: &mut usize,
        best: &mut (f64, Option<Node>),
    ) {
        let (limbs, from) = (physique.limbs.len(), self.nodes[parent]);
        self.nodes[parent].priority = f64::INFINITY;
        let spots = self.spot_count;
        for (limb, index) in (0..limbs).flat_map(|limb| (0..spots).map(move |spot| (limb, spot))) {
            let (spots, own) = (&self.spots, &self.stances[parent * limbs..][..limbs]);
            let (spot, left) = (spots[index].0, spots[usize::from(own[limb])].0);
            let stance = own.iter().map(|&it| spots[usize::from(it)].0);
            let is_near = (spot.at - left.at).length_squared()
                < 3.6 * physique.limbs[limb].length * physique.limbs[limb].length;
            if !is_near || spot.hold == left.hold || !allows(physique, limb, spot, stance.clone()) {
                continue;
            }
            let (step, depth) = (Move { limb, hold: spot.hold }, from.depth + 1);
            let after = stance.enumerate().map(|(other, it)| if other == limb { spot } else { it });
            let node = Node {
                parent,
                step,
                depth,
                digest: from
                    .digest
                    .wrapping_add(digest(step))
                    .wrapping_sub(digest(Move { limb, hold: left.hold })),
                priority: judge.score(physique, after.clone()) + LEAST_GAIN * depth as f64,
            };
            if self.bans[..self.ban_count].contains(&passage(from.digest, node.digest)) {
                continue;
            }
            if node.priority < best.0 && judge.accepts(after) {
                *best = (node.priority, Some(node));
            } else if best.1.is_none()
                && depth < MOST_MOVES
                && *count < MOST_NODES
                && self.is_new(node.digest)
            {
                self.stances.copy_within(parent * limbs..(parent + 1) * limbs, *count * limbs);
                (self.stances[*count * limbs + limb], self.nodes[*count]) = (index as u8, node);
                *count += 1;
            }
        }
    }

    fn is_new(&mut self, digest: u64) -> bool {
        let (mut slot, digest) = ((digest >> 40) as usize % self.seen.len(), digest | 1);
        while self.seen[slot] != 0 && self.seen[slot] != digest {
            slot = (slot + 1) % self.seen.len();
        }
        core::mem::replace(&mut self.seen[slot], digest) == 0
    }

    /// A move of the route, by how many are left with it.
    pub fn step(&self, left: usize) -> Move {
        self.route[left - 1].0
    }

    /// Rules that move out, and drops the route.
    pub fn ban(&mut self, left: usize) {
        if let Some(slot) = self.bans.get_mut(self.ban_count) {
            (*slot, self.ban_count) = (self.route[left - 1].1, self.ban_count + 1);
        }
        self.moves_left = 0;
    }

    pub fn is_out_of_bans(&self) -> bool {
        self.ban_count == MOST_BANS
    }

    pub fn lift_bans(&mut self) {
        self.ban_count = 0;
    }
}

/// The moves that are left, each as a limb, a hold and a digest, and the bans.
pub(crate) type Course = (Vec<(usize, usize, u64)>, Vec<u64>);

impl Search {
    /// The two lists of a [`Course`].
    pub fn course(&self) -> (impl Iterator<Item = (usize, usize, u64)> + Clone, &[u64]) {
        let route = self.route[..self.moves_left].iter().map(|(it, ban)| (it.limb, it.hold, *ban));
        (route, &self.bans[..self.ban_count])
    }

    pub fn set_course(&mut self, (route, bans): Course, limbs: usize) -> Option<()> {
        (route.len() <= MOST_MOVES && route.iter().all(|step| step.0 < limbs)).then_some(())?;
        self.bans.get_mut(..bans.len())?.copy_from_slice(&bans);
        (self.moves_left, self.ban_count) = (route.len(), bans.len());
        for (slot, (limb, hold, ban)) in self.route.iter_mut().zip(route) {
            *slot = (Move { limb, hold }, ban);
        }
        Some(())
    }
}
