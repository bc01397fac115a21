//! What takes a whole clip to know: when feet and hands are down, where they hold still, and how far the body must give
//! for them to reach. Lengths are in legs.

mod footfalls;
mod hold;

use std::ops::{Add, Mul, Range};

use footfalls::Print;
use hold::Track;
use ik::nalgebra::Isometry3;

use super::{
    Vector,
    contact::{Adjustments, Contacts},
    posed::Posed,
    transfer::Transfer,
    travel,
};
use crate::{
    Error,
    root_path::{Heading, smoothed, windows},
};

/// A clip in which a whole foot goes this far under the floor is on ground of its own, such as stairs.
const TERRAIN: f64 = 0.2;
/// A clip whose feet end within this distance of how they began is a loop.
const LOOP_GAP: f64 = 0.02;
/// Adjustments are blurred twice over this many seconds to either side.
const SMOOTHING: f64 = 0.07;
/// The body moves by at most this much to keep its feet and hands in reach, over about so many seconds.
const MOST_CROUCH: f64 = 0.25;
const CROUCH_SECONDS: f64 = 0.07;
/// It would rather sink than move over the floor, by this factor.
const SINKING: f64 = 6.0;
/// A foot that is out of reach misses along its leg, so the body must move by more than the level part of that.
const OVERSHOOT: f64 = 1.5;

/// The source's clip, as far as it bears on the floor. Places are as seen from the floor, if that slides by.
pub(super) struct Survey {
    fps: f64,
    /// For each of the target's limbs, the prints and the stances of the source's. An arm that has no pair has none.
    prints: Vec<Vec<Print>>,
    stances: Vec<Vec<Range<usize>>>,
    /// How far the floor slides back in a frame.
    slide: Vector,
    /// If it is a loop, its travel in one lap.
    pub lap: Option<Vector>,
    pub hips: Vec<Heading>,
    is_on_terrain: bool,
}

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

impl Survey {
    /// `sample` gives the source its pose at so many seconds. The frames are `fps` to a second.
    pub fn new(
        transfer: &mut Transfer,
        (frames, fps): (usize, f64),
        mut sample: impl FnMut(f64, &mut Transfer),
    ) -> Result<Self, Error> {
        let legs = transfer.target.legs().len();
        let pairs: Vec<_> =
            (0..legs).map(|leg| [leg; 2]).chain(transfer.arms.iter().copied()).collect();
        let (mut prints, mut hips) = (vec![Vec::new(); transfer.target.limbs.len()], Vec::new());
        for frame in 0..frames {
            sample(frame as f64 / fps, transfer);
            pairs.iter().for_each(|&[from, to]| prints[to].push(Print::of(&transfer.source, from)));
            hips.push(travel::under_hips(&transfer.source));
        }
        let (gaits, slide) = footfalls::gait(transfer, &prints, fps, sample)?;
        for (frame, print) in prints.iter_mut().flat_map(|it| it.iter_mut().enumerate()) {
            *print = print.moved(slide * frame as f64);
        }
        let lap = hips[frames - 1].at - hips[0].at + slide * (frames - 1) as f64;
        let closes =
            |it: &Vec<Print>| (it[frames - 1].points[0] - it[0].points[0] - lap).norm() < LOOP_GAP;
        let lap = (frames > 1 && prints[..legs].iter().all(closes)).then_some(lap);
        let is_on_terrain =
            prints[..legs].iter().flatten().any(|it| it.points.iter().all(|it| it.y < -TERRAIN));
        let mut survey = Self { fps, prints, stances: Vec::new(), slide, lap, hips, is_on_terrain };
        for limb in 0..survey.prints.len() {
            let gait = gaits.get(limb).map_or(Vec::new(), |it| survey.laps(it, |it, _| it));
            survey.prints[limb] = survey.laps(&survey.prints[limb], Print::moved);
            survey.stances.push(footfalls::stances(&survey.prints[limb], &gait, fps));
        }
        Ok(survey)
    }

    /// The height that nothing should be below, in the frame that the source has been given.
    pub fn ground(&self, source: &Posed) -> f64 {
        if self.is_on_terrain { source.lowest_bone().min(0.0) } else { 0.0 }
    }

    /// A loop is planned as the middle lap of three, so that its ends still meet.
    fn laps<V: Copy>(&self, frames: &[V], moved: impl Fn(V, Vector) -> V) -> Vec<V> {
        let (Some(lap), [before @ .., _], [_, after @ ..]) = (self.lap, frames, frames) else {
            return frames.to_vec();
        };
        let (before, after) =
            (before.iter().map(|&it| moved(it, -lap)), after.iter().map(|&it| moved(it, lap)));
        before.chain(frames.iter().copied()).chain(after).collect()
    }

    /// The clip's own frames, among those that are planned.
    fn middle(&self) -> Range<usize> {
        let lead = self.lap.map_or(0, |_| self.hips.len() - 1);
        lead..lead + self.hips.len()
    }

    /// What a character's feet are doing in one frame, for [`slides`](Self::slides).
    pub fn feet(&self, posed: &Posed, frame: usize) -> impl Iterator<Item = Print> {
        (0..posed.legs().len())
            .map(move |leg| Print::of(posed, leg).moved(self.slide * frame as f64))
    }

    /// The farthest that a foot slides in a stance on the floor: the source's, and that of a character whose
    /// [`feet`](Self::feet) are given frame after frame.
    pub fn slides(&self, feet: &[Print]) -> [f64; 2] {
        let (middle, mut most) = (self.middle(), [0.0_f64; 2]);
        let legs = feet.len() / middle.len();
        for leg in 0..legs {
            let own: Vec<_> = feet.iter().skip(leg).step_by(legs).copied().collect();
            for stance in &self.stances[leg] {
                let [start, end] =
                    [stance.start, stance.end].map(|it| it.clamp(middle.start, middle.end));
                let both =
                    [&self.prints[leg][start..end], &own[start - middle.start..end - middle.start]];
                if start < end && hold::is_planted(both[0], self.is_on_terrain) {
                    most = [0, 1].map(|it| most[it].max(footfalls::slide(both[it])));
                }
            }
        }
        most
    }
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
        let (wanted, radius) =
            (survey.laps(&wanted, |it, _| it), (SMOOTHING * survey.fps).ceil() as usize);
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
        let (mut holds, mut is_down) = (Vec::new(), Vec::new());
        for (index, frames) in limbs.iter_mut().enumerate() {
            *frames = survey.laps(frames, Reach::moved);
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
        let more = spread(&survey.laps(misses, |it, _| it), radius, Vector::norm);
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
    fn moved(mut self, by: Vector) -> Self {
        self.root += by;
        self.goal.translation.vector += by;
        self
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
