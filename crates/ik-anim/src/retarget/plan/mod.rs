//! What takes a whole clip to know: when feet and hands are down, where they hold still, and how far the body must give
//! for them to reach. Lengths are in legs.

mod footfalls;
mod hold;
mod survey;

use std::ops::{Add, Mul, Range};

use hold::Track;
use ik::nalgebra::{Isometry3, Point3};
pub(super) use survey::Survey;

use super::{
    Vector,
    contact::{Adjustments, Contacts},
    posed::Posed,
    travel,
};
use crate::root_path::{smoothed, windows};

/// A clip in which a whole foot goes this far under the floor is on ground of its own, such as stairs.
const TERRAIN: f64 = 0.2;
/// Adjustments are blurred twice over this many seconds to either side.
const SMOOTHING: f64 = 0.07;
/// The body moves by at most this much to keep its feet and hands in reach, over about so many seconds.
const MOST_CROUCH: f64 = 0.25;
const CROUCH_SECONDS: f64 = 0.07;
/// It would rather sink than move over the floor, by this factor.
const SINKING: f64 = 6.0;
/// A foot that is out of reach misses along its leg, so the body must move by more than the level part of that.
const OVERSHOOT: f64 = 1.5;

/// One of the target's limbs in one frame.
#[derive(Clone, Copy)]
struct Reach {
    root: Vector,
    length: f64,
    goal: Isometry3<f64>,
}

/// Where the target's body and the ends of its limbs go in each frame.
pub(super) struct Plan {
    pub adjustments: Vec<Adjustments>,
    limbs: Vec<Vec<Reach>>,
    crouches: Vec<Vector>,
    /// For each limb and frame, 1 while it holds on to the floor, and 0 while it goes with the body.
    holds: Vec<Vec<f64>>,
}

impl Plan {
    /// `aim` poses the target in a frame as far as [`Contacts::aim`] does, and shows the result.
    pub fn new(
        survey: &Survey,
        mut aim: impl FnMut(usize, Option<Adjustments>, &mut dyn FnMut(&Posed, &Contacts, Adjustments)),
    ) -> Self {
        let mut wanted = Vec::new();
        (0..survey.hips.len())
            .for_each(|frame| aim(frame, None, &mut |_, _, made| wanted.push(made)));
        let (wanted, radius) = (
            survey.laps(&wanted, |it, lap| lap.rotation.to_rotation_matrix() * it),
            (SMOOTHING * survey.fps).ceil() as usize,
        );
        let adjustments = smoothed(&wanted, radius)[survey.middle()].to_vec();

        let (mut limbs, mut soles) = (vec![Vec::new(); survey.prints.len()], Vec::new());
        for (frame, &given) in adjustments.iter().enumerate() {
            aim(frame, Some(given), &mut |target, contacts, _| {
                for (index, frames) in limbs.iter_mut().enumerate() {
                    let (root, length) =
                        (target.at(target.limbs[index].root), contacts.reaches[index]);
                    frames.push(
                        Reach { root, length, goal: contacts.goals[index] }
                            .moved(survey.slide * frame as f64),
                    );
                }
                soles.clone_from(&target.soles);
            });
        }
        let radius = (CROUCH_SECONDS * survey.fps).ceil() as usize;
        // A clip that comes back to its spot begins and ends in a pose that other clips have too.
        let is_on_the_spot = survey.slide == Vector::zeros()
            && !travel::travels(&[survey.hips[0], survey.hips[survey.hips.len() - 1]]);
        let pins = if is_on_the_spot {
            vec![survey.middle().start, survey.middle().end - 1]
        } else {
            Vec::new()
        };
        let (mut holds, mut is_down) = (Vec::new(), Vec::new());
        for (index, frames) in limbs.iter_mut().enumerate() {
            *frames = survey.laps(frames, Reach::carried);
            let (stances, sole) = (&survey.stances[index], soles.get(index).copied());
            let mut goals: Vec<_> = frames.iter().map(|it| it.goal).collect();
            let mut down = vec![0.0; goals.len()];
            if !survey.prints[index].is_empty() {
                Track {
                    source: &survey.prints[index],
                    stances,
                    sole,
                    fps: survey.fps,
                    is_on_terrain: survey.is_on_terrain,
                    pins: &pins,
                }
                .hold(&mut goals);
            }
            frames.iter_mut().zip(goals).for_each(|(it, goal)| it.goal = goal);
            stances.iter().for_each(|it| down[it.clone()].fill(1.0));
            holds.push(if sole.is_some() {
                vec![1.0; down.len()]
            } else {
                spread(&down, radius, |it| *it)
            });
            is_down.push(down);
        }
        let mut crouches = vec![Vector::zeros(); limbs[0].len()];
        for _ in 0..3 {
            let needed = |(frame, &crouch): (usize, &Vector)| {
                // Hands have a say only while no foot is down, since short arms could never keep up with the feet.
                let stands = is_down[..soles.len()].iter().any(|it| it[frame] > 0.0);
                let down =
                    limbs.iter().zip(&is_down).take(if stands { soles.len() } else { limbs.len() });
                let down = down.filter(|it| it.1[frame] > 0.0);
                down.fold(crouch, |crouch, (it, _)| it[frame].within_reach(crouch))
                    .cap_magnitude(MOST_CROUCH)
                    - crouch
            };
            let more: Vec<_> = crouches.iter().enumerate().map(needed).collect();
            crouches
                .iter_mut()
                .zip(spread(&more, radius, Vector::norm))
                .for_each(|(it, more)| *it += more);
        }
        let own = |frames: &Vec<Reach>| {
            let frames = frames[survey.middle()].iter().enumerate();
            frames.map(|(frame, it)| it.moved(survey.slide * -(frame as f64))).collect()
        };
        Self {
            adjustments,
            limbs: limbs.iter().map(own).collect(),
            crouches: crouches[survey.middle()].to_vec(),
            holds: holds.iter().map(|it| it[survey.middle()].to_vec()).collect(),
        }
    }

    /// How far over the floor the planted feet of a finished frame are from their goals, at most.
    pub fn miss(&self, survey: &Survey, frame: usize, target: &Posed) -> Vector {
        let at = frame + survey.middle().start;
        let is_down = |&leg: &usize| {
            let stances = &survey.stances[leg];
            stances
                .get(stances.partition_point(|it| it.end <= at))
                .is_some_and(|it| it.contains(&at))
        };
        let miss = |leg: usize| {
            self.limbs[leg][frame].goal.translation.vector - target.at(target.limbs[leg].end)
        };
        let misses = (0..target.legs().len())
            .filter(is_down)
            .map(miss)
            .map(|it| Vector::new(it.x, 0.0, it.z));
        misses.max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default()
    }

    /// Moves the body after its feet, by the [misses](Self::miss) of all the frames. Those come of a body that had to be
    /// lifted out of the floor, or of a limit. It gives whether any was large enough to matter.
    pub fn make_up(&mut self, survey: &Survey, misses: &[Vector]) -> bool {
        let radius = (CROUCH_SECONDS * survey.fps).ceil() as usize;
        let more = spread(&survey.laps(misses, |it, lap| lap * it), radius, Vector::norm);
        for (crouch, more) in self.crouches.iter_mut().zip(&more[survey.middle()]) {
            *crouch += (more * OVERSHOOT).cap_magnitude(MOST_CROUCH);
        }
        misses.iter().any(|it| it.norm() > 0.002)
    }

    /// Moves the body, and gives the limbs their goals.
    pub fn apply(&self, frame: usize, target: &mut Posed, contacts: &mut Contacts) {
        target.carry(self.crouches[frame]);
        for (index, goal) in contacts.goals.iter_mut().enumerate() {
            *goal = self.limbs[index][frame].goal;
            goal.translation.vector += self.crouches[frame] * (1.0 - self.holds[index][frame]);
        }
    }
}

impl Reach {
    fn carried(self, by: Isometry3<f64>) -> Self {
        Self { root: (by * Point3::from(self.root)).coords, goal: by * self.goal, ..self }
    }

    fn moved(self, by: Vector) -> Self {
        self.carried(by.into())
    }

    /// A shift of the body that is near this one, and lets the limb reach its goal.
    fn within_reach(&self, shift: Vector) -> Vector {
        let way = self.goal.translation.vector - self.root - shift;
        let Some(line) = way.try_normalize(self.length) else { return shift };
        let along = Vector::new(line.x, line.y * SINKING, line.z);
        shift + along * ((way.norm() - self.length) / along.dot(&line))
    }
}

/// The runs of one value.
fn runs(flags: &[bool], value: bool) -> impl Iterator<Item = Range<usize>> {
    let all = flags.chunk_by(|a, b| a == b).scan(0, |end, run| {
        *end += run.len();
        Some((run[0], *end - run.len()..*end))
    });
    all.filter(move |(flag, _)| *flag == value).map(|(_, run)| run)
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied().unwrap_or_default()
}

/// A smooth curve that is nowhere smaller than these values: the largest nearby, blurred twice.
fn spread<V: Copy + Add<Output = V> + Mul<f64, Output = V>>(
    values: &[V],
    radius: usize,
    size: impl Fn(&V) -> f64,
) -> Vec<V> {
    let largest = |it: &[V]| {
        it.iter().fold(it[0], |most, it| if size(it) > size(&most) { *it } else { most })
    };
    let largest: Vec<_> = windows(values, 2 * radius).map(largest).collect();
    smoothed(&largest, radius)
}
