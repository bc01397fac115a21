//! The solvers of chains. A call is their settings, their goals, any tracker and their reports.

use alloc::vec::Vec;
use core::any::Any;

use crate::{
    Aim, AimGoal, AnyGoal, Ccd, Dls, DlsGoal, Fabrik, FabrikTree, Goal, LocalPose, Observer, Real,
    Report, Setting, Settings, Spline, Tracker, TreeGoal, TwoBone,
    record::{
        format::{Event, append, rotation, vector},
        frame::FrameWriter,
    },
    rig::tap::{Intercept, Origin},
    solver::tracking::{Memory, Tracking},
};

fn begin<'a, T: Real>(
    pose: &'a mut (impl LocalPose<T> + ?Sized),
    (solver, settings): (&Origin, Settings),
    goals: &[impl Into<AnyGoal<T>> + Copy],
    tracking: &Tracking<T>,
) -> Option<&'a mut FrameWriter> {
    let goals = goals.iter().map(|&it| it.into().cast());
    let writer = FrameWriter::of(pose)?.begin_solve::<T>(solver, settings, goals)?;
    if let Some((tracker, dt)) = tracking {
        writer.put(&Event::Tracked(dt.widen()));
        writer.put_state(solver, tracker.stamp, |bytes| tracker.save(bytes));
    }
    Some(writer)
}

fn lend<'a, T: Real>(tracking: &'a mut Tracking<T>) -> Tracking<'a, T> {
    tracking.as_mut().map(|(tracker, dt)| (&mut **tracker, *dt))
}

fn end<'a, T: Real>(
    pose: &mut (impl LocalPose<T> + ?Sized),
    tracking: Tracking<T>,
    reports: &'a [Report<T>],
) -> &'a [Report<T>] {
    if let Some(writer) = FrameWriter::of(pose).and_then(FrameWriter::in_call) {
        tracking.into_iter().for_each(|(tracker, _)| tracker.stamp = writer.stamp());
        writer.end_call(reports);
    }
    reports
}

impl<T: Real> Tracker<T> {
    fn save(&self, bytes: &mut Vec<u8>) {
        let memory: &dyn Any = &self.memory;
        memory.downcast_ref::<Memory<f32>>().into_iter().for_each(|it| append(bytes, it));
        memory.downcast_ref::<Memory<f64>>().into_iter().for_each(|it| append(bytes, it));
    }

    /// For a replay: takes a recorded state. Gives `None` if it is not one of such a tracker.
    pub fn restore_state(&mut self, bytes: &[u8]) -> Option<()> {
        let memory: &mut dyn Any = &mut self.memory;
        match memory.downcast_mut::<Memory<f32>>() {
            Some(memory) => *memory = postcard::from_bytes(bytes).ok()?,
            None => *memory.downcast_mut::<Memory<f64>>()? = postcard::from_bytes(bytes).ok()?,
        }
        Some(())
    }
}

impl<T: Real, P: LocalPose<T> + ?Sized> Intercept<P, (Goal<T>, Tracking<'_, T>)>
    for &mut TwoBone<T>
{
    type Output = Report<T>;

    fn intercept(self, pose: &mut P, (goal, mut tracking): (Goal<T>, Tracking<T>)) -> Report<T> {
        let writer = begin(pose, (&self.origin, self.settings()), &[goal], &tracking);
        if let Some((writer, axis)) = writer.zip(self.hinge) {
            writer.put(&Event::Hinge(vector(axis)));
        }
        let report = match lend(&mut tracking) {
            Some((tracker, dt)) => self.run_tracked(tracker, pose, goal, dt),
            None => self.run(pose, goal),
        };
        end(pose, tracking, &[report])[0]
    }
}

macro_rules! intercept_one_goal {
    ($($solver:ident: $goal:ident),*) => {$(
        impl<T: Real, P: LocalPose<T> + ?Sized, O: Observer<T>> Intercept<P, ($goal<T>, Tracking<'_, T>, &mut O)>
            for &mut $solver<T>
        {
            type Output = Report<T>;

            fn intercept(
                self,
                pose: &mut P,
                (goal, mut tracking, observer): ($goal<T>, Tracking<T>, &mut O),
            ) -> Report<T> {
                begin(pose, (&self.origin, self.settings()), &[goal], &tracking);
                let report = self.run(pose, goal, lend(&mut tracking), observer);
                end(pose, tracking, &[report])[0]
            }
        }
    )*};
}

intercept_one_goal!(Ccd: Goal, Fabrik: Goal, Aim: AimGoal);

macro_rules! intercept_several_goals {
    ($($solver:ident: $goal:ident),*) => {$(
        impl<'a, T: Real, P: LocalPose<T> + ?Sized, O: Observer<T>>
            Intercept<P, (&[$goal<T>], Tracking<'_, T>, &mut O)> for &'a mut $solver<T>
        {
            type Output = &'a [Report<T>];

            fn intercept(
                self,
                pose: &mut P,
                (goals, mut tracking, observer): (&[$goal<T>], Tracking<T>, &mut O),
            ) -> Self::Output {
                begin(pose, (&self.origin, self.settings()), goals, &tracking);
                self.run(pose, goals, lend(&mut tracking), observer);
                end(pose, tracking, &self.reports)
            }
        }
    )*};
}

intercept_several_goals!(FabrikTree: TreeGoal, Spline: Goal);

impl<'a, T: Real, P: LocalPose<T> + ?Sized, O: Observer<T>>
    Intercept<P, (&[DlsGoal<T>], Tracking<'_, T>, &mut O)> for &'a mut Dls<T>
{
    type Output = &'a [Report<T>];

    fn intercept(
        self,
        pose: &mut P,
        (goals, mut tracking, observer): (&[DlsGoal<T>], Tracking<T>, &mut O),
    ) -> Self::Output {
        let settings = self.settings();
        if let Some(writer) = begin(pose, (&self.origin, settings), goals, &tracking)
            && settings.real::<T>(Setting::Pull).is_some()
        {
            for (joint, preferred) in self.preferred_rotations() {
                writer.put(&Event::Preferred(joint, rotation(preferred)));
            }
        }
        self.run(pose, goals, lend(&mut tracking), observer);
        end(pose, tracking, &self.reports)
    }
}
