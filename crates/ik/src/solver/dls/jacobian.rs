//! The goals' errors, and how each joint's motions change them.
//!
//! Each position, rotation or aim is a *task* of three rows. Tasks are in the depth-first order of
//! their links, so those below any link are consecutive, and a motion's column holds only them.
//! Lengths are in units of the chain, which makes every number here free of units.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use crate::{
    math::{Quat, Real, Vec3},
    solver::{
        chain::{ANGLE_LEVER, Chain, Target},
        linkage::{Springs, screw},
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Position,
    Rotation,
    Aim,
}

#[derive(Clone, Copy, Debug)]
struct Task<T> {
    target: usize,
    kind: Kind,
    /// What its rows are multiplied by.
    scale: T,
}

/// What a task's rows depend on in the present pose, in chain space.
#[derive(Clone, Copy, Debug, Default)]
struct TaskState<T> {
    effector: Vec3<T>,
    /// An aim has the direction that it points in, and the unit direction and the reciprocal distance of its goal.
    ahead: Vec3<T>,
    toward: Vec3<T>,
    inverse_distance: T,
}

impl<T: Real> TaskState<T> {
    #[inline(always)]
    fn update(&mut self, task: &Task<T>, chain: &Chain<T>) {
        let target = &chain.targets[task.target];
        self.effector = target.effector(&chain.current);
        if let (Kind::Aim, Some(aim)) = (task.kind, target.faded.aim) {
            let away = aim - target.eye(&chain.current);
            (self.ahead, self.toward) = (target.ahead(&chain.current), away.unit());
            self.inverse_distance = match target.aims_at_direction {
                true => T::zero(),
                false => T::one() / away.length().at_least(chain.unit * T::of(1e-3)),
            };
        }
    }

    /// What a motion takes off the task's error, from how it turns the link and moves the effector.
    #[inline(always)]
    fn change(&self, task: &Task<T>, angular: Vec3<T>, velocity: impl Fn() -> Vec3<T>) -> Vec3<T> {
        let change = match task.kind {
            Kind::Position => velocity(),
            Kind::Rotation => angular,
            Kind::Aim => {
                angular.cross(self.ahead) + velocity().across(self.toward) * self.inverse_distance
            }
        };
        change * task.scale
    }
}

/// One degree of freedom of one joint.
#[derive(Clone, Debug, Default)]
pub(super) struct Column<T> {
    /// The tasks that it moves.
    pub tasks: Range<usize>,
    /// Where its entries start.
    pub start: usize,
    /// The link's compliance, which weighs it against the other columns.
    pub compliance: T,
    pub room: [T; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Jacobian<T> {
    /// The targets in the order of their links.
    order: Vec<usize>,
    tasks: Vec<Task<T>>,
    task_count: usize,
    /// For each link and one more, how many tasks are on the links before it.
    tasks_before: Vec<usize>,
    states: Vec<TaskState<T>>,
    /// Every motion of every link, rotations first, and then each gear. One that moves no task has an empty range.
    pub columns: Vec<Column<T>>,
    entries: Vec<Vec3<T>>,
}

impl<T: Real> Jacobian<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        let mut order: Vec<usize> = (0..chain.targets.len()).collect();
        order.sort_by_key(|&target| chain.targets[target].link);
        let motions = |link: usize| {
            let freedom = &chain.links[link].freedom;
            freedom.angular.motion_count() + freedom.linear.motion_count()
        };
        let above = |target: &Target<T>| chain.lineage(target.link).map(motions).sum::<usize>();
        let (most, gears) = (3 * order.len(), chain.gears.len());
        let columns = (0..chain.links.len()).map(motions).sum::<usize>() + gears;
        let entries = 3 * chain.targets.iter().map(above).sum::<usize>() + most * gears;
        Self {
            order,
            tasks: vec![Task { target: 0, kind: Kind::Position, scale: T::zero() }; most],
            task_count: 0,
            tasks_before: vec![0; chain.links.len() + 1],
            states: vec![TaskState::default(); most],
            columns: vec![Column::default(); columns],
            entries: vec![Vec3::zero(); entries],
        }
    }

    pub fn task_count(&self) -> usize {
        self.task_count
    }

    /// The scales of its tasks, if those are just a position and a rotation.
    #[inline(always)]
    pub fn pose_scales(&self) -> Option<[T; 2]> {
        match self.tasks[..self.task_count] {
            [first, second] if (first.kind, second.kind) == (Kind::Position, Kind::Rotation) => {
                Some([first.scale, second.scale])
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn entries(&self, column: &Column<T>) -> &[Vec3<T>] {
        &self.entries[column.start..column.start + column.tasks.len()]
    }

    /// How far a motion follows a force on each task.
    #[inline(always)]
    pub fn step_for(&self, column: &Column<T>, forces: &[Vec3<T>]) -> T {
        let pulls = self.entries(column).iter().zip(&forces[column.tasks.clone()]);
        pulls.fold(T::zero(), |sum, (entry, force)| sum + entry.dot(*force)) * column.compliance
    }

    /// Above this cost, some chosen goal is sure to be out of tolerance, so the exact test can be skipped.
    #[inline]
    pub fn tolerated_cost(&self, chain: &Chain<T>) -> T {
        let Some(size) = chain.space.size else { return T::of(f64::INFINITY) };
        let angle = chain.tolerance.half_angle_sine() * T::of(4.0);
        self.tasks[..self.task_count].iter().fold(T::zero(), |cost, task| {
            let distance = chain.targets[task.target].tolerance / size;
            cost + (task.scale * if task.kind == Kind::Position { distance } else { angle }).powi(2)
        })
    }

    /// Chooses the goals to work on. Those that `scale` gives zero are left out.
    #[inline]
    pub fn select(&mut self, chain: &Chain<T>, mut scale: impl FnMut(&Target<T>) -> T) {
        self.task_count = 0;
        let mut waiting = self.order.iter().peekable();
        for link in 0..chain.links.len() {
            self.tasks_before[link] = self.task_count;
            while let Some(&index) = waiting.next_if(|&&index| chain.targets[index].link == link) {
                let target = &chain.targets[index];
                let (faded, scale) = (&target.faded, scale(target));
                for (kind, asked, lever) in [
                    (Kind::Position, faded.position.is_some(), T::one() / chain.unit),
                    (Kind::Rotation, faded.rotation.is_some(), T::of(ANGLE_LEVER)),
                    (Kind::Aim, faded.aim.is_some(), T::of(ANGLE_LEVER)),
                ] {
                    if asked && scale > T::zero() {
                        self.tasks[self.task_count] =
                            Task { target: index, kind, scale: scale * lever };
                        self.task_count += 1;
                    }
                }
            }
        }
        debug_assert!(waiting.peek().is_none(), "the targets are in the order of their links");
        self.tasks_before[chain.links.len()] = self.task_count;
    }

    /// Whether the search may stop for every chosen goal.
    #[inline]
    pub fn has_arrived(&self, chain: &Chain<T>) -> bool {
        let inside = T::of(Chain::<T>::INSIDE);
        self.tasks[..self.task_count].iter().all(|task| {
            let target = &chain.targets[task.target];
            match task.kind {
                Kind::Position => target.is_placed(&chain.current, &chain.space, inside),
                _ => target.is_oriented(&chain.current, &chain.space, &chain.tolerance, inside),
            }
        })
    }

    /// Fills in each task's error, and returns the cost, which is the sum of their squares.
    #[inline(always)]
    pub fn errors(&self, chain: &Chain<T>, errors: &mut [Vec3<T>]) -> T {
        let mut cost = T::zero();
        for (task, error) in self.tasks[..self.task_count].iter().zip(errors) {
            let (target, current) = (&chain.targets[task.target], &chain.current);
            let unscaled = match task.kind {
                Kind::Position => target.gap(&target.faded, current).unwrap_or_default(),
                Kind::Rotation => {
                    target.rotation_error(current).unwrap_or_default().rotation_vector()
                }
                // This follows the arc, since the chord has no slope when the axis points the opposite way.
                Kind::Aim if target.aims_at_direction => {
                    let (ahead, direction) =
                        (target.ahead(current), target.faded.aim.unwrap_or_default());
                    Quat::between(ahead, direction).rotation_vector().cross(ahead)
                }
                Kind::Aim => {
                    let aim = target.faded.aim.unwrap_or_default();
                    (aim - target.effector(current)).unit() - target.ahead(current)
                }
            };
            *error = unscaled * task.scale;
            cost += error.length_squared();
        }
        cost
    }

    /// Adds each task to its link, as a spring that its error stretches. It needs no columns.
    #[inline]
    pub fn add_springs(&self, chain: &Chain<T>, errors: &[Vec3<T>], springs: &mut [Springs]) {
        for (task, error) in self.tasks[..self.task_count].iter().zip(errors) {
            let (springs, mut at) =
                (&mut springs[chain.targets[task.target].link], TaskState::default());
            at.update(task, chain);
            let (scale, effector) = (task.scale.widen(), at.effector.cast());
            let (stiffness, force) = (scale * scale, error.cast() * scale);
            match task.kind {
                Kind::Position => springs.add_position(effector, stiffness, force),
                Kind::Rotation => springs.add_rotation(stiffness, force),
                Kind::Aim => {
                    for row in Vec3::axes() {
                        let linear = row.across(at.toward.cast()) * at.inverse_distance.widen();
                        let angular = at.ahead.cast().cross(row) + effector.cross(linear);
                        springs.add(screw(angular, linear), stiffness, force.dot(row));
                    }
                }
            }
        }
    }

    /// Fills the columns: what a step of 1 along each motion takes off each error.
    #[inline(always)]
    pub fn linearise(&mut self, chain: &Chain<T>) {
        let Self { tasks, states, columns, entries, tasks_before, .. } = self;
        for (task, state) in tasks[..self.task_count].iter().zip(states.iter_mut()) {
            state.update(task, chain);
        }
        let (mut count, mut start) = (0, 0);
        for (index, (link, at)) in chain.links.iter().zip(&chain.current).enumerate() {
            let first = tasks_before[index];
            let moved =
                first..if link.compliance > T::zero() { tasks_before[link.end] } else { first };
            let rows = Rows {
                tasks: &tasks[moved.clone()],
                states: &states[moved.clone()],
                pivot: at.chain_position,
            };
            let mut next = |room: [T; 2]| {
                columns[count] =
                    Column { tasks: moved.clone(), start, compliance: link.compliance, room };
                (count, start) = (count + 1, start + moved.len());
                start - moved.len()
            };
            link.freedom.angular.motions(
                at.core,
                at.chain_rotation,
                #[inline(always)]
                |motion| {
                    rows.fill(&mut entries[next(motion.room)..], motion.axis, None);
                },
            );
            chain.slides(index, |motion| {
                let slide = Some(motion.axis * chain.unit);
                rows.fill(&mut entries[next(motion.room)..], Vec3::zero(), slide);
            });
        }
        debug_assert_eq!(count + chain.gears.len(), columns.len());
        if !chain.gears.is_empty() {
            self.linearise_gears(chain, count, start);
        }
    }

    /// A gear's column is the sum of its links' motions. The first is column `first`, whose entries begin at `start`.
    #[inline(never)]
    fn linearise_gears(&mut self, chain: &Chain<T>, first: usize, start: usize) {
        let count = self.task_count;
        for (index, gear) in chain.gears.iter().enumerate() {
            let (start, room) = (start + index * count, chain.gear_room(index));
            let entries = &mut self.entries[start..start + count];
            entries.fill(Vec3::zero());
            for motion in chain.gear_motions(index) {
                let (link, pivot) =
                    (&chain.links[motion.link], chain.current[motion.link].chain_position);
                let moved = self.tasks_before[motion.link]..self.tasks_before[link.end];
                for (task, entry) in moved.clone().zip(&mut entries[moved]) {
                    let state = &self.states[task];
                    let velocity = motion.drift + motion.spin.cross(state.effector - pivot);
                    *entry += state.change(&self.tasks[task], motion.spin, || velocity);
                }
            }
            self.columns[first + index] =
                Column { tasks: 0..count, start, compliance: gear.compliance, room };
        }
    }
}

/// The tasks below one link.
struct Rows<'a, T> {
    tasks: &'a [Task<T>],
    states: &'a [TaskState<T>],
    pivot: Vec3<T>,
}

impl<T: Real> Rows<'_, T> {
    /// Fills a column for a rotation about `angular`, or else for a slide along `slide`.
    #[inline(always)]
    fn fill(&self, entries: &mut [Vec3<T>], angular: Vec3<T>, slide: Option<Vec3<T>>) {
        for (entry, (task, state)) in entries.iter_mut().zip(self.tasks.iter().zip(self.states)) {
            let velocity = || slide.unwrap_or_else(|| angular.cross(state.effector - self.pivot));
            *entry = state.change(task, angular, velocity);
        }
    }
}

#[cfg(test)]
mod tests;
