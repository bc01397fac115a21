//! From local transforms to links, and back.

use super::{Chain, Link, Placed, load::Unusable};
use crate::{
    LocalPose, Reach,
    math::{Quat, Real, Vec3, accelerated},
    rig::{Local, freedom::Sliding},
    solver::miss::Flaw,
};

/// What a link needs of its parent. The default is for the root.
#[derive(Clone, Copy, Default)]
struct Above<T: Real> {
    /// Unless it is 1.
    scale: Option<Vec3<T>>,
    reach: Reach<T>,
    position: Vec3<T>,
    frame: Quat<T>,
}

impl<T: Real> Chain<T> {
    /// Fills the links from the pose, and places them.
    #[inline(never)]
    pub(super) fn read(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        accelerated(
            #[inline(always)]
            || self.read_links(pose),
        )
    }

    #[inline(always)]
    fn read_links(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        self.uneven = None;
        let mut reframe = core::mem::take(&mut self.reframed);
        let mut above = Above::default();
        for index in 0..self.links.len() {
            let Link { joint, parent, .. } = self.links[index];
            // Along a branch, what is needed of the parent is still in registers.
            if parent + 1 < index {
                above = self.above(parent);
            }
            above = self.read_link(index, pose.local(joint).into(), above, &mut reframe);
        }
        for target in &mut self.targets {
            let link = &self.links[target.link];
            if target.has_offset() || target.own_axis != Vec3::zero() {
                target.point = link.adopt(target.offset);
                target.axis = link.adopt(target.own_axis).unit();
            } else {
                target.point = Vec3::zero();
            }
        }
        if self.uneven.is_some() {
            self.place_exactly();
        }
        if self.is_finite() {
            return Ok(());
        }
        let broken = |&index: &usize| {
            let Placed { position, frame, .. } = self.now[index];
            !(position.length_squared() + frame.w + self.links[index].scale.length()).is_finite()
        };
        let index = (0..self.links.len()).find(broken).unwrap_or(0);
        Err((Flaw::Pose, self.links[index].joint))
    }

    #[inline(always)]
    fn above(&self, index: usize) -> Above<T> {
        let (link, at) = (&self.links[index], &self.now[index]);
        let scale = Some(link.scale).filter(|&scale| scale != Vec3::one());
        Above { scale, reach: link.reach, position: at.position, frame: at.frame }
    }

    /// `reframe` says whether mounts may be out of date, and becomes true if this link's changes.
    #[inline(always)]
    fn read_link(
        &mut self,
        index: usize,
        local: Local<T>,
        above: Above<T>,
        reframe: &mut bool,
    ) -> Above<T> {
        let mut offset =
            above.scale.map_or(local.translation, |scale| local.translation.scaled(scale));
        if index == 0 {
            offset = Vec3::zero();
        } else if let Some(exit) = &self.links[self.links[index].parent].exit {
            offset = exit.rotate(offset);
        }
        let link = &mut self.links[index];
        let (core, excess) = link.freedom.split(local.rotation.renewed());
        let length = offset.length();
        let (reach, position) =
            (above.reach.with_bone(length), above.position + above.frame.rotate(offset));
        let frame = above.frame * link.mounted(core);
        (link.corrected, link.length, link.reach) = (excess.is_some(), length, reach);
        (link.local_scale, link.scale) = (local.scale, local.scale);
        self.now[index] = Placed { core, offset, translation: local.translation, position, frame };

        let unscaled = above.scale.is_none() && local.scale == Vec3::one();
        if unscaled && !*reframe && excess.is_none() && link.freedom.sliding.motion_count() == 0 {
            return Above { scale: None, reach, position, frame };
        }
        self.finish_link(index, &above, excess, reframe);
        self.above(index)
    }

    /// What only some links need: scale, mirrors, an input outside its limit, and sliding.
    #[inline(never)]
    fn finish_link(
        &mut self,
        index: usize,
        above: &Above<T>,
        excess: Option<Quat<T>>,
        reframe: &mut bool,
    ) {
        let (link, above_scale) = (&mut self.links[index], above.scale.unwrap_or(Vec3::one()));
        link.scale = above_scale.scaled(link.local_scale);
        if !link.scale.is_even() && link.end > index + 1 {
            self.uneven.get_or_insert(index);
        }
        let excess = excess.filter(|_| link.weight < T::one());
        if excess.is_some() || above_scale.reverses() {
            (self.reframed, *reframe) = (true, true);
        }
        let slides = link.freedom.sliding.motion_count() > 0;
        if *reframe {
            self.frame_link(index, above_scale, excess);
        }
        if slides {
            self.read_slide(index, above.reach);
        }
        if *reframe || slides {
            self.place_link(index);
        }
    }

    /// Gives each link the mount and the exit that it has with no mirror and no excess.
    #[inline]
    pub fn frame_usually(&mut self) {
        if core::mem::take(&mut self.reframed) {
            (0..self.links.len()).for_each(|index| self.frame_link(index, Vec3::one(), None));
        }
    }

    /// Works out a link's mount and exit. They are the same in every frame, but for mirrors and for
    /// what a fading goal leaves of an `excess`. That rides on the exit, so solvers never see it.
    #[cold]
    fn frame_link(&mut self, index: usize, above_scale: Vec3<T>, excess: Option<Quat<T>>) {
        let above_exit = self.links[self.links[index].parent].exit.filter(|_| index > 0);
        let link = &mut self.links[index];
        let kept = excess.map(|excess| excess.share(T::one() - link.weight)).unwrap_or_default();
        let mut frames =
            link.freedom.is_limited().then(|| (link.freedom.before, kept * link.freedom.after));
        if above_scale.reverses() {
            let (flip, (before, after)) = (Quat::flip(above_scale), frames.unwrap_or_default());
            frames = Some((flip * before, after * flip.inverse()));
        }
        link.exit = frames.map(|(_, after)| after);
        link.mount = match (above_exit, frames) {
            (Some(exit), Some((before, _))) => Some(exit * before),
            (exit, frames) => exit.or(frames.map(|(before, _)| before)),
        };
    }

    /// Brings a sliding joint onto its rail, and adds its travel to `reach`, which is its parent's.
    #[inline(never)]
    fn read_slide(&mut self, index: usize, reach: Reach<T>) {
        let mut travel = T::of(f64::INFINITY);
        if let Sliding::Rail(rail) = self.links[index].freedom.sliding {
            let given = self.now[index].translation;
            let legal = rail.nearest(given);
            let rounding = (legal.length() + rail.origin.length()) * T::of(8.0 * T::ROUNDING);
            if (legal - given).length() > rounding {
                self.links[index].corrected = true;
                self.translate(index, given.lerp(legal, self.links[index].weight));
            }
            let [low, high] = rail.room(self.now[index].translation);
            travel = high.max(-low) * self.lift(index, rail.axis).length();
        }
        let link = &mut self.links[index];
        link.length = self.now[index].offset.length();
        link.reach = reach.with_bone(link.length).with_travel(travel);
    }

    /// Anything not finite in a link reaches the goals below it.
    #[inline]
    fn is_finite(&self) -> bool {
        self.targets.iter().all(|target| {
            let at = &self.now[target.link];
            (at.position.length_squared() + at.frame.dot(at.frame)).is_finite()
        })
    }

    #[inline(always)]
    pub(super) fn local_rotation(&self, index: usize) -> Quat<T> {
        let link = &self.links[index];
        let Some(exit) = link.exit.filter(|_| link.corrected) else {
            return link.freedom.local_of(self.now[index].core);
        };
        let above = if index == 0 { Vec3::one() } else { self.links[link.parent].scale };
        // `exit` holds what is left of the excess, then undoes the flip of any mirror above.
        let after = if above.reverses() { exit * Quat::flip(above) } else { exit };
        link.freedom.before * self.now[index].core * after
    }

    /// Writes the joints that have moved.
    #[inline]
    pub fn store(&mut self, pose: &mut (impl LocalPose<T> + ?Sized)) {
        // Only overflow on absurd sizes gets here.
        if !self.is_finite() {
            self.restart();
        }
        for (index, link) in self.links.iter().enumerate() {
            if link.weight == T::zero() {
                continue;
            }
            let (now, start) = (&self.now[index], &self.start[index]);
            let limited = link.freedom.is_limited();
            if now.core != start.core || (link.corrected && limited) {
                pose.set_rotation(link.joint, self.local_rotation(index).tidied().into());
            }
            if now.translation != start.translation || (link.corrected && !limited) {
                pose.set_translation(link.joint, now.translation.into());
            }
        }
    }
}
