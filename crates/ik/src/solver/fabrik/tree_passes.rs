//! FABRIK's passes on a tree. Each tip drags its branch, and a fork goes to the mean of where its branches
//! want it. Only forks and limits need frames: the rest are points until the end.

use alloc::{vec, vec::Vec};

use super::limited::along_hinge;
use crate::{
    math::{Quat, Real, Vec3},
    rig::freedom::Angular,
    solver::{
        Observer, Phase,
        chain::{Chain, Ending, Link, LinkPose, Target},
        iterate::Method,
    },
};

/// It gives up after this many iterations in a row that gain nothing.
const MOST_IDLE: u32 = 12;
/// A tip that stays short is dragged past its goal. Each iteration adds the first share of its gap to that overshoot,
/// and keeps the second share of what it was.
const OVERSHOOT_GAIN: f64 = 0.8;
const OVERSHOOT_KEPT: f64 = 0.95;

#[derive(Clone, Copy, Debug, Default)]
struct Node<T: Real> {
    /// Whether a point can stand for it: it is an unlimited joint with one bone, and nothing below cares about its
    /// twist.
    is_point: bool,
    /// The sum of the places that goals ask of it, and how many do.
    wanted: Vec3<T>,
    goals: T,
    /// Whether there is a goal at or below it.
    is_live: bool,
    /// Where the inward pass leaves it.
    position: Vec3<T>,
    frame: Quat<T>,
}

#[derive(Clone, Debug)]
pub(super) struct Passes<T: Real> {
    nodes: Vec<Node<T>>,
    /// For each goal, how far past it the tip is dragged.
    overshoots: Vec<Vec3<T>>,
    best: Vec<LinkPose<T>>,
}

impl<T: Real> Method<T> for Passes<T> {
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let error = |chain: &Chain<T>| {
            let gaps = chain
                .targets
                .iter()
                .filter(|it| it.is_active)
                .filter_map(|it| it.gap(&it.faded, &chain.current));
            gaps.fold(T::zero(), |sum, gap| sum + gap.length_squared()).sqrt() / chain.unit
        };
        let (mut least, mut gain, mut idle) = (error(chain), T::one(), 0);
        self.begin(chain);
        while chain.iteration < until && idle < MOST_IDLE {
            chain.iteration += 1;
            self.inward(chain);
            chain.show_at(observer, Phase::Inward, self.nodes.iter().map(|it| it.position));
            self.outward(chain);
            self.sweep(chain);
            chain.show_at(observer, Phase::Outward, []);
            if chain.uneven.is_some() {
                self.recover(chain);
            }
            let inside = T::of(super::passes::INSIDE);
            if chain
                .targets
                .iter()
                .all(|it| !it.is_active || it.is_placed(&chain.current, &chain.space, inside))
            {
                self.recover(chain);
                return Ending::Arrived;
            }
            let left = error(chain);
            idle += 1;
            if left < least * T::of(0.995) {
                (gain, least, idle) = (least - left, left, 0);
                self.best.copy_from_slice(&chain.current);
            }
            self.overshoot(chain);
        }
        chain.current.copy_from_slice(&self.best);
        self.recover(chain);
        if idle == MOST_IDLE {
            Ending::Stalled
        } else {
            Ending::spent(chain.iteration, gain, least)
        }
    }
}

impl<T: Real> Passes<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        let is_loose = |link: usize| {
            let link = &chain.links[link];
            matches!(link.freedom.angular, Angular::Free)
                && link.compliance == T::one()
                && !link.slides()
        };
        let node = |link: usize| {
            let (end, child) = (chain.links[link].end, link + 1);
            let has_one_child = end > child && chain.links[child].end == end;
            Node {
                is_point: has_one_child
                    && is_loose(link)
                    && (is_loose(child) || end == child + 1 && !chain.links[child].slides()),
                ..Node::default()
            }
        };
        Self {
            nodes: (0..chain.links.len()).map(node).collect(),
            overshoots: vec![Vec3::zero(); chain.targets.len()],
            best: chain.current.clone(),
        }
    }

    fn begin(&mut self, chain: &Chain<T>) {
        self.best.copy_from_slice(&chain.current);
        self.overshoots.fill(Vec3::zero());
        self.nodes
            .iter_mut()
            .for_each(|node| *node = Node { is_point: node.is_point, ..Node::default() });
        for target in chain.targets.iter().filter(|target| target.is_active) {
            let node = &mut self.nodes[target.link];
            (node.wanted, node.goals) =
                (node.wanted + target.faded.position.unwrap_or_default(), node.goals + T::one());
            chain.lineage(target.link).for_each(|link| self.nodes[link].is_live = true);
        }
    }

    /// On a taut branch or against a limit, the outward pass undoes most of the inward one. So a tip that
    /// stays short is dragged ever farther past its goal.
    fn overshoot(&mut self, chain: &Chain<T>) {
        for (overshoot, target) in
            self.overshoots.iter_mut().zip(&chain.targets).filter(|(_, it)| it.is_active)
        {
            let gap = target.gap(&target.faded, &chain.current).unwrap_or_default();
            let kept = if gap.dot(*overshoot) < T::zero() { 0.5 } else { OVERSHOOT_KEPT };
            let next = *overshoot * T::of(kept) + gap * T::of(OVERSHOOT_GAIN);
            let next = next
                * (T::of(0.2) * chain.unit * next.length_squared().inverse_root())
                    .at_most(T::one());
            self.nodes[target.link].wanted += next - core::mem::replace(overshoot, next);
        }
    }

    /// A link's children that lead to a goal.
    #[inline]
    fn children<'a>(
        &'a self,
        chain: &'a Chain<T>,
        link: usize,
    ) -> impl Iterator<Item = usize> + 'a {
        let next = move |child: usize| Some(child).filter(|&it| it < chain.links[link].end);
        core::iter::successors(next(link + 1), move |&child| next(chain.links[child].end))
            .filter(|&child| self.nodes[child].is_live)
    }

    /// Rotates a link's frame about `pivot`, so that its children are nearer to where they were dragged.
    #[inline]
    fn fitted(&self, chain: &Chain<T>, link: usize, pivot: Vec3<T>, frame: Quat<T>) -> Quat<T> {
        let (mut sine, mut cosine, mut lengths) = (Vec3::zero(), T::zero(), T::of(T::TINY));
        for child in self.children(chain, link) {
            let (from, to) =
                (frame.rotate(chain.current[child].offset), self.nodes[child].position - pivot);
            (sine, cosine) = (sine + from.cross(to), cosine + from.dot(to));
            lengths += chain.links[child].length * to.length();
        }
        // For one child this is the shortest rotation, and for more it is their mean.
        let shrink = T::one() / lengths;
        (Quat { v: sine * shrink, w: cosine * shrink + T::of(1.0 + 1e-6) } * frame).unit()
    }

    fn inward(&mut self, chain: &Chain<T>) {
        for index in (0..chain.links.len()).rev() {
            let (at, Node { is_point, wanted, goals, is_live, .. }) =
                (&chain.current[index], self.nodes[index]);
            let pivot =
                if goals > T::zero() { wanted * (T::one() / goals) } else { at.chain_position };
            if is_point && goals == T::zero() && is_live {
                let end = self.nodes[index + 1].position;
                self.nodes[index].position =
                    end + (pivot - end).unit() * chain.links[index + 1].length;
            } else if is_point || !is_live || chain.links[index].end == index + 1 {
                (self.nodes[index].position, self.nodes[index].frame) = (pivot, at.chain_rotation);
            } else {
                // A fork goes along with its branches, and turns only by how they differ.
                let (shift, count) = self.children(chain, index).fold(
                    (Vec3::zero(), T::zero()),
                    |(sum, count), child| {
                        (
                            sum + self.nodes[child].position - chain.current[child].chain_position,
                            count + T::one(),
                        )
                    },
                );
                let pivot = if count > T::one() && goals == T::zero() {
                    pivot + shift * (T::one() / count)
                } else {
                    pivot
                };
                let frame = self.within_limit(
                    chain,
                    index,
                    self.fitted(chain, index, pivot, at.chain_rotation),
                );
                let (sum, count) =
                    self.children(chain, index).fold((wanted, goals), |(sum, count), child| {
                        (
                            sum + self.nodes[child].position
                                - frame.rotate(chain.current[child].offset),
                            count + T::one(),
                        )
                    });
                (self.nodes[index].position, self.nodes[index].frame) =
                    (sum * (T::one() / count), frame);
            }
        }
    }

    /// Where a frame would break the limit of a link's child, it is the parent that rotates. Several children each have
    /// an equal say.
    #[inline]
    fn within_limit(&self, chain: &Chain<T>, index: usize, frame: Quat<T>) -> Quat<T> {
        let (mut delta, mut count) = (Vec3::zero(), T::zero());
        for child in self.children(chain, index) {
            let (link, own) = (&chain.links[child], self.nodes[child].frame);
            count += T::one();
            if link.end > child + 1 && (!link.rotates() || link.freedom.is_limited()) {
                let core = link.without_pre_rotation(frame.inverse() * own);
                let legal = if link.rotates() {
                    link.freedom.angular.nearest(core)
                } else {
                    chain.current[child].core
                };
                delta += (own * link.with_pre_rotation(legal).inverse() * frame.inverse())
                    .rotation_vector();
            }
        }
        if delta == Vec3::zero() {
            frame
        } else {
            Quat::from_rotation_vector(delta * (T::one() / count)) * frame
        }
    }

    /// The outward pass. It leaves the cores of points, and of the joints just below them, out of date.
    fn outward(&self, chain: &mut Chain<T>) {
        for index in 0..chain.links.len() {
            let (node, parent) = (&self.nodes[index], chain.links[index].parent);
            let (above, origin) = (
                chain.parent_frame(index),
                if index == 0 { Vec3::zero() } else { chain.current[parent].chain_position },
            );
            if chain.links[index].slides() && node.is_live {
                let wanted = above.unrotate(node.position - origin) - chain.current[index].offset;
                chain.slide_toward(index, wanted * chain.links[index].compliance);
            }
            let link = &chain.links[index];
            let position = match index > 0 && self.nodes[parent].is_point {
                true => {
                    let way = node.position - origin;
                    let way = if way.length_squared() > T::of(1e6 * T::TINY) {
                        way
                    } else {
                        above.rotate(chain.current[index].offset)
                    };
                    origin + way.unit() * link.length
                }
                false => origin + above.rotate(chain.current[index].offset),
            };
            chain.current[index].chain_position = position;
            if node.is_point || link.end == index + 1 {
                continue;
            }
            let (base, old) =
                (link.pre_rotation.map_or(above, |pre| above * pre), chain.current[index].core);
            let core = match link.freedom.angular {
                _ if !link.rotates() || !node.is_live => old,
                Angular::Hinge(_) if chain.links[index + 1].end == link.end => {
                    let wanted = base.unrotate(self.nodes[index + 1].position - position);
                    along_hinge(
                        base.inverse() * node.frame,
                        chain.current[index + 1].offset,
                        wanted,
                    )
                }
                _ => base.inverse() * self.fitted(chain, index, position, node.frame),
            };
            let angular = &link.freedom.angular;
            let core = if link.compliance < T::one() {
                angular.blend(old, angular.nearest(core), link.compliance)
            } else {
                angular.nearest(core)
            };
            (chain.current[index].core, chain.current[index].chain_rotation) =
                (core, (base * core).renormalized());
        }
    }

    /// Against limits the passes leave a tip short. So the joints that lead only to it each turn toward its goal.
    fn sweep(&self, chain: &mut Chain<T>) {
        for index in 0..chain.targets.len() {
            let Target { link: tip, branch, is_active, carries_others, faded, .. } =
                chain.targets[index];
            let is_plain =
                |link: usize| self.nodes[link].is_point || !chain.links[link].freedom.is_limited();
            let top = (branch..tip)
                .rev()
                .take_while(|&link| {
                    !is_plain(link) && chain.links[link].end == chain.links[tip].end
                })
                .last();
            let (Some(top), Some(goal), true) = (top, faded.position, is_active && !carries_others)
            else {
                continue;
            };
            let mut point = chain.current[tip].chain_position;
            for link in (top..tip).rev() {
                if !chain.links[link].rotates() {
                    continue;
                }
                let (at, Link { freedom, compliance, .. }) =
                    (chain.current[link], &chain.links[link]);
                let [from, to] =
                    [point, goal].map(|it| at.chain_rotation.unrotate(it - at.chain_position));
                let delta = match freedom.angular {
                    Angular::Hinge(_) => along_hinge(Quat::identity(), from, to),
                    _ => Quat::between(from, to),
                };
                let core = freedom
                    .angular
                    .nearest(
                        at.core * Quat::from_rotation_vector(delta.rotation_vector() * *compliance),
                    )
                    .renormalized();
                (point, chain.current[link].core) = (
                    at.chain_position + (at.chain_rotation * at.core.inverse() * core).rotate(from),
                    core,
                );
            }
            (top..=tip).for_each(|link| chain.update_link(link));
        }
    }

    /// Swings each point's joint by the least that lays its bone along the solved one, and updates the kinematics.
    fn recover(&self, chain: &mut Chain<T>) {
        for index in 0..chain.links.len() {
            let (link, above, at) =
                (&chain.links[index], chain.parent_frame(index), chain.current[index]);
            let base = link.pre_rotation.map_or(above, |pre| above * pre);
            let is_below_point = index > 0 && self.nodes[link.parent].is_point;
            if self.nodes[index].is_point {
                let (below, carried) = (&chain.current[index + 1], base * at.core);
                let frame = Quat::between(
                    carried.rotate(below.offset),
                    below.chain_position - at.chain_position,
                ) * carried;
                let core = if self.nodes[index].is_live {
                    (base.inverse() * frame).renormalized()
                } else {
                    at.core
                };
                (chain.current[index].core, chain.current[index].chain_rotation) =
                    (core, base * core);
            } else if is_below_point && link.end > index + 1 && self.nodes[index].is_live {
                chain.current[index].core = (base.inverse() * at.chain_rotation).renormalized();
            } else {
                chain.current[index].chain_rotation = base * at.core;
            }
        }
        chain.update_kinematics();
    }
}
