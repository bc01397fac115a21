//! The solvers that remember nothing. A call is their settings, their goals and their reports.

use crate::{
    Aim, AimGoal, AnyGoal, Ccd, Dls, DlsGoal, Fabrik, FabrikTree, Goal, LocalPose, Observer, Real,
    Report, Setting, Settings, TreeGoal, TwoBone,
    record::{
        format::{Event, rotation},
        frame::FrameWriter,
    },
    rig::tap::{Intercept, Origin},
};

fn begin<'a, T: Real>(
    pose: &'a mut (impl LocalPose<T> + ?Sized),
    solver: &Origin,
    settings: Settings,
    goals: &[impl Into<AnyGoal<T>> + Copy],
) -> Option<&'a mut FrameWriter> {
    let goals = goals.iter().map(|&it| it.into().cast());
    FrameWriter::of(pose)?.begin_solve::<T>(solver, settings, goals)
}

fn end<'a, T: Real>(
    pose: &mut (impl LocalPose<T> + ?Sized),
    reports: &'a [Report<T>],
) -> &'a [Report<T>] {
    FrameWriter::of(pose).into_iter().for_each(|writer| writer.end_call(reports));
    reports
}

impl<T: Real, P: LocalPose<T> + ?Sized> Intercept<P, Goal<T>> for &mut TwoBone<T> {
    type Output = Report<T>;

    fn intercept(self, pose: &mut P, goal: Goal<T>) -> Report<T> {
        begin(pose, &self.origin, self.settings(), &[goal]);
        let report = self.run(pose, goal);
        end(pose, &[report])[0]
    }
}

macro_rules! intercept_one_goal {
    ($($solver:ident: $goal:ident),*) => {$(
        impl<T: Real, P: LocalPose<T> + ?Sized, O: Observer<T>> Intercept<P, ($goal<T>, &mut O)>
            for &mut $solver<T>
        {
            type Output = Report<T>;

            fn intercept(self, pose: &mut P, (goal, observer): ($goal<T>, &mut O)) -> Report<T> {
                begin(pose, &self.origin, self.settings(), &[goal]);
                let report = self.run(pose, goal, observer);
                end(pose, &[report])[0]
            }
        }
    )*};
}

intercept_one_goal!(Ccd: Goal, Fabrik: Goal, Aim: AimGoal);

impl<'a, T: Real, P: LocalPose<T> + ?Sized, O: Observer<T>> Intercept<P, (&[TreeGoal<T>], &mut O)>
    for &'a mut FabrikTree<T>
{
    type Output = &'a [Report<T>];

    fn intercept(self, pose: &mut P, (goals, observer): (&[TreeGoal<T>], &mut O)) -> Self::Output {
        begin(pose, &self.origin, self.settings(), goals);
        self.run(pose, goals, observer);
        end(pose, &self.reports)
    }
}

impl<'a, T: Real, P: LocalPose<T> + ?Sized, O: Observer<T>> Intercept<P, (&[DlsGoal<T>], &mut O)>
    for &'a mut Dls<T>
{
    type Output = &'a [Report<T>];

    fn intercept(self, pose: &mut P, (goals, observer): (&[DlsGoal<T>], &mut O)) -> Self::Output {
        let settings = self.settings();
        if let Some(writer) = begin(pose, &self.origin, settings, goals)
            && settings.real::<T>(Setting::Pull).is_some()
        {
            for (joint, preferred) in self.preferred_rotations() {
                writer.put(&Event::Preferred(joint, rotation(preferred)));
            }
        }
        self.run(pose, goals, observer);
        end(pose, &self.reports)
    }
}
