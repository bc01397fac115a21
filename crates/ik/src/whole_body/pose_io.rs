//! Reads a game's pose into the solver's posture, and writes it back.

use core::marker::PhantomData;

use nalgebra::{UnitQuaternion, Vector3};

use super::solver::BodySolver;
use crate::{
    LocalPose, Real, Transform, body::Proxied, math::Lane, rig::Local, solver::chain::Unusable,
};

/// A view of a pose in `f64`.
struct Widened<'a, T, P: ?Sized>(&'a P, PhantomData<T>);

impl<T: Real, P: LocalPose<T> + ?Sized> LocalPose<f64> for Widened<'_, T, P> {
    fn joint_count(&self) -> usize {
        self.0.joint_count()
    }

    #[inline]
    fn local(&self, joint: usize) -> Transform<f64> {
        let mut wide: Transform<f64> = self.0.local(joint).cast();
        // Exporters leave noise in a scale, and an uneven one is slower to solve.
        if wide.scale.amax() - wide.scale.amin() < 2e-5 * wide.scale.amax() {
            wide.scale = wide.scale.map(|it| wide.scale.x.signed_as(it));
        }
        wide
    }

    fn set_rotation(&mut self, _: usize, _: UnitQuaternion<f64>) {}

    fn set_translation(&mut self, _: usize, _: Vector3<f64>) {}
}

impl BodySolver {
    /// Takes this frame's input pose. What it has changed by is added to the posture, so that an
    /// animation passes through with no lag.
    pub fn read<T: Real>(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        let Some(mut proxy) = self.proxy.take() else { return self.read_ordinary(pose) };
        let read = self.read_ordinary(proxy.read(pose));
        self.proxy = Some(proxy);
        read.map_err(|(flaw, joint)| (flaw, self.real_joint(joint)))
    }

    /// As [`read`](Self::read), but a pose that is of no use leaves the posture as it was.
    pub fn read_or_keep<T: Real>(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
    ) -> Result<(), Unusable> {
        let is_warm = self.is_warm;
        self.read(pose).inspect_err(|_| {
            self.chain.current.copy_from_slice(&self.state.posture);
            self.is_warm = is_warm;
        })
    }

    /// Takes the input pose that another solver of the same ragdoll has just read.
    pub fn read_as(&mut self, other: &Self) {
        self.keep_posture();
        self.chain.copy_from(&other.chain);
        self.chain.restart();
        self.work.attachments.clone_from(&other.work.attachments);
        self.take_input();
    }

    /// Remembers the posture, until the next pose is read.
    pub fn keep_posture(&mut self) {
        self.state.posture.copy_from_slice(&self.chain.current);
    }

    pub fn restore_posture(&mut self) {
        self.chain.restore(&self.state.posture);
    }

    /// A joint of the chain, or the real one that it hangs from if it is virtual.
    pub fn real_joint(&self, joint: usize) -> usize {
        self.proxy.as_ref().map_or(joint, |it| it.proxy.real_joint(joint))
    }

    fn read_ordinary<T: Real>(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
    ) -> Result<(), Unusable> {
        let pose = Widened(pose, PhantomData);
        self.keep_posture();
        self.chain.load_pose(&pose).inspect_err(|_| self.is_warm = false)?;
        self.chain.unit = self.ragdoll.unit(&self.chain, |link| self.chain.links[link].length);
        self.work.read_attachments(&self.ragdoll, &self.chain, &pose);
        self.take_input();
        Ok(())
    }

    /// With no posture to go on from, takes that of a `result` that was found from this `input`.
    pub fn resume_from<T: Real>(&mut self, input: &crate::Pose<T>, result: &crate::Pose<T>) {
        if !self.is_warm && self.read(input).is_ok() {
            self.is_warm = match &mut self.proxy {
                Some(proxy) => {
                    self.chain.load_pose(&Widened(proxy.read(result), PhantomData)).is_ok()
                }
                None => self.chain.load_pose(&Widened(result, PhantomData)).is_ok(),
            };
            self.wake();
        }
    }

    fn take_input(&mut self) {
        let Self { chain, joint_springs, state, input, model_tasks, is_warm, .. } = self;
        for (index, joint_spring) in joint_springs.iter_mut().enumerate() {
            let (link, given, last) = (&chain.links[index], chain.start[index], input[index]);
            let kept = &state.posture[index];
            input[index] = given;
            if joint_spring.is_animated {
                joint_spring.core = given.core;
            }
            if !*is_warm {
                if link.rotates() {
                    chain.current[index].core = joint_spring.core;
                }
                continue;
            }
            let (rotates, slides) = (link.rotates(), link.slides());
            let follows =
                joint_spring.is_animated && (index > 0 || !slides || model_tasks.root_pull > 0.0);
            let has_moved = given.core != last.core || given.translation != last.translation;
            if has_moved && (follows || !rotates) {
                state.idle_seconds = 0.0;
            }
            if rotates && follows && has_moved {
                let carried = (kept.core * last.core.inverse() * given.core).unit();
                chain.current[index].core = link.freedom.angular.nearest(carried);
            } else if rotates {
                chain.current[index].core = kept.core;
            }
            if slides {
                let from = if follows { last.translation } else { given.translation };
                chain.slide(index, kept.translation - from);
            }
        }
        chain.update_kinematics();
        if !*is_warm {
            state.tensions.fill(0.0);
        }
    }

    /// Blends a `weight` of the posture into the input pose.
    pub fn write<T: Real>(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), weight: f64) {
        let mut proxy = self.proxy.take();
        self.write_through(proxy.as_deref_mut(), pose, weight);
        self.proxy = proxy;
    }

    /// The same, by way of a copy of its proxy.
    pub fn write_through<T: Real>(
        &self,
        proxy: Option<&mut Proxied<f64>>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        weight: f64,
    ) {
        let Some(proxy) = proxy else { return self.write_ordinary(pose, weight) };
        self.write_ordinary(proxy.read(pose), weight);
        proxy.write(pose);
    }

    fn write_ordinary<T: Real>(&self, pose: &mut (impl LocalPose<T> + ?Sized), weight: f64) {
        if weight <= 0.0 || pose.joint_count() <= self.chain.last_joint {
            return;
        }
        for (link, at) in self.chain.links.iter().zip(&self.chain.current) {
            let (mut rotation, mut translation) = (link.freedom.local_of(at.core), at.translation);
            if weight < 1.0 {
                let given = Local::from(pose.local(link.joint).cast::<f64>());
                let (core, excess) = link.freedom.split(given.rotation.unit());
                // The blend stays inside the limit, and whatever the input has beyond the limit fades.
                let core = link.freedom.angular.blend(core, at.core, weight);
                let (before, after) = (link.freedom.before, link.freedom.after);
                rotation = match excess {
                    Some(excess) => before * core * excess.fraction(1.0 - weight) * after,
                    None => link.freedom.local_of(core),
                };
                translation = given.translation.lerp(translation, weight);
            }
            if link.rotates() || link.corrected && link.freedom.is_limited() {
                pose.set_rotation(link.joint, rotation.unit().cast::<T>().into());
            }
            if link.slides() {
                pose.set_translation(link.joint, Vector3::from(translation).map(T::of));
            }
        }
        self.chain.leaders.iter().for_each(|(_, mimic)| mimic.apply(pose));
    }
}
