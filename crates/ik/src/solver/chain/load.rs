//! From a local pose to the working chain, and back.

use super::{Chain, Placed, lineage};
use crate::{
    LocalPose, Reach,
    math::{Quat, Real, Vec3},
    rig::{
        Local,
        freedom::{Sliding, is_rounding},
    },
    solver::{goal::Request, miss::Flaw, settings::share},
};

/// What is wrong with a pose, and at which joint.
pub(crate) type Unusable = (Flaw, usize);

impl<T: Real> Chain<T> {
    /// Reads the pose and a request for each target. After a flawed request, every goal has a
    /// weight of zero.
    #[inline]
    pub fn load(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
        request: impl Fn(usize) -> Request<T>,
    ) -> Result<(), Unusable> {
        if pose.joint_count() <= self.last_joint {
            return Err((Flaw::ShortPose, self.last_joint));
        }
        self.space.load(pose, self.links[0].joint).map_err(|joint| (Flaw::Pose, joint))?;
        self.iteration = 0;
        self.flaw = None;
        let mut fading = false;
        for (index, target) in self.targets.iter_mut().enumerate() {
            let request = request(index);
            if !request.is_usable() {
                self.flaw = Some((Flaw::Goal, self.links[target.link].joint));
            }
            target.weigh(share(request.goal.weight));
            target.offset = request.goal.offset;
            target.own_axis = request.sight.map_or(Vec3::zero(), |sight| sight.axis);
            fading |= target.weight < T::one();
        }
        // A fading goal starts from the input as it is, inside its limits or not.
        let untouched = fading || self.flaw.is_some();
        let weight = if untouched { T::zero() } else { T::one() };
        self.links.iter_mut().for_each(|link| link.weight = weight);
        self.read(pose)?;
        self.unit = T::zero();
        for index in 0..self.targets.len() {
            self.ask(index, &request(index));
        }
        if self.flaw.is_some() {
            self.targets.iter_mut().for_each(|target| target.weigh(T::zero()));
            self.links.iter_mut().for_each(|link| link.weight = T::zero());
            if !untouched {
                self.read(pose)?;
            }
        } else if fading {
            self.fade_excess(pose)?;
        }
        for target in &mut self.targets {
            if let (Some(rotation), Some(exit)) =
                (&mut target.eased.rotation, self.links[target.link].exit)
            {
                *rotation = *rotation * exit.inverse();
            }
        }
        self.start.copy_from_slice(&self.now);
        Ok(())
    }

    fn fade_excess(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        for target in &self.targets {
            self.links[target.link].weight = self.links[target.link].weight.max(target.weight);
        }
        for index in (1..self.links.len()).rev() {
            let (parent, weight) = (self.links[index].parent, self.links[index].weight);
            self.links[parent].weight = self.links[parent].weight.max(weight);
        }
        if self.links.iter().any(|link| link.corrected) { self.read(pose) } else { Ok(()) }
    }

    #[inline]
    fn ask(&mut self, index: usize, request: &Request<T>) {
        let target = &mut self.targets[index];
        let link = &self.links[target.link];
        target.ask(request, &self.space, link, &self.now);
        target.reach = link.reach;
        if target.has_offset() {
            target.reach = link.reach.with_bone(target.point.length());
        }
        let bones = match self.space.size {
            Some(size) => target.reach.bones() * size,
            None => {
                let ends = lineage(&self.links, target.link).map(|link| self.now[link].position);
                let (start, sum) = (target.effector(&self.now), T::zero());
                let add =
                    |(from, sum): (Vec3<T>, T), to| (to, sum + self.space.length_out(from - to));
                ends.fold((start, sum), add).1
            }
        };
        // With no bones to measure by, the goal's own numbers give the scale.
        let boneless = target.reach.bones() < T::of(1e6 * T::TINY).sqrt();
        let size = if boneless { request.goal.position.length() * T::of(1e-2) } else { bones };
        target.tolerance = self.tolerance.distance_for(size);
        let away = target.asked.position.or(target.asked.sight).unwrap_or_default();
        let unit =
            if boneless { away.length().at_least(T::of(1e-9)) } else { target.reach.bones() };
        self.unit = self.unit.at_least(unit);
        if !away.length_squared().is_finite() {
            self.flaw = Some((Flaw::Goal, link.joint));
        } else if let Some(sight) = target.asked.sight {
            let rounding = request.sight.map_or(T::zero(), |sight| sight.point.length()) + bones;
            let distance = self.space.length_out(sight - target.effector(&self.now));
            if distance <= rounding * T::of(8.0 * T::ROUNDING) && target.engaged {
                self.flaw = Some((Flaw::AimAtSelf, link.joint));
            }
        }
    }

    /// Fills the links from the pose, and places them.
    fn read(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        self.uneven = None;
        for index in 0..self.links.len() {
            self.read_link(index, pose.local(self.links[index].joint).into());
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
        self.place();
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
    fn read_link(&mut self, index: usize, local: Local<T>) {
        let above = &self.links[self.links[index].parent];
        let (above_exit, above_scale, mut reach) = match index {
            0 => (None, Vec3::one(), Reach::default()),
            _ => (above.exit, above.scale, above.reach),
        };
        let link = &mut self.links[index];
        let kept = T::one() - link.weight;
        let mut core = local.rotation.unit();
        let mut frames = None;
        link.corrected = false;
        if link.freedom.is_limited() {
            let given = link.freedom.core_of(core);
            core = link.freedom.turning.nearest(given);
            let (excess, mut after) = (core.inverse() * given, link.freedom.after);
            link.corrected = !is_rounding(excess.v.length_squared());
            // What is left of the excess rides on the link as a constant, so solvers never see it.
            if link.corrected && kept > T::zero() {
                after = excess.share(kept) * after;
            }
            frames = Some((link.freedom.before, after));
        }
        if above_scale.reverses() {
            let (flip, (before, after)) = (Quat::flip(above_scale), frames.unwrap_or_default());
            frames = Some((flip * before, after * flip.inverse()));
        }
        link.exit = frames.map(|(_, after)| after);
        link.mount = match (above_exit, frames) {
            (Some(exit), Some((before, _))) => Some(exit * before),
            (exit, frames) => exit.or(frames.map(|(before, _)| before)),
        };
        link.local_scale = local.scale;
        link.scale = above_scale.scaled(local.scale);
        if !link.scale.is_even() && self.uneven.is_none() && link.end > index + 1 {
            self.uneven = Some(index);
        }

        let mut translation = local.translation;
        match link.freedom.sliding {
            Sliding::Never => {}
            Sliding::Any => reach = reach.with_travel(T::of(f64::INFINITY)),
            Sliding::Rail(rail) => {
                let legal = rail.nearest(translation);
                let rounding = (legal.length() + rail.origin.length()) * T::of(8.0 * T::ROUNDING);
                if (legal - translation).length() > rounding {
                    link.corrected = true;
                    translation = legal.lerp(translation, kept);
                }
                let [low, high] = rail.room(translation);
                reach = reach.with_travel(high.max(-low) * rail.axis.scaled(above_scale).length());
            }
        }
        let offset = match (index, above_exit) {
            (0, _) => translation - local.translation,
            (_, Some(exit)) => exit.rotate(translation.scaled(above_scale)),
            (_, None) => translation.scaled(above_scale),
        };
        link.length = offset.length();
        link.reach = reach.with_bone(link.length);
        let at = &mut self.now[index];
        (at.core, at.offset, at.translation) = (core, offset, translation);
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
        let Some(exit) = link.exit else { return self.now[index].core };
        let above = if index == 0 { Vec3::one() } else { self.links[link.parent].scale };
        // `exit` ends by undoing the flip of any mirror above, which the joint itself does not have.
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
