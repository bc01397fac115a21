//! Plays a whole scene, to find the moments that are worth a look. `docs/recording.md` gives each one's test.

use std::ops::RangeInclusive;

use ik::Real;
use ik_scene::{Difference, Frame, Scene};

use crate::{
    Suspect, flips,
    history::History,
    jolts,
    misses::{bad_input, reported_faults},
    posture::Posture,
    suspects::SuspectList,
};

/// What a whole scene comes to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The worst first. At most 1,000 are kept.
    pub suspects: Vec<Suspect>,
    /// How many lesser ones are left out.
    pub omitted: usize,
    /// For each frame, the largest distance from a goal, or slip of a foot, as a share of its limb's length.
    pub errors: Vec<f32>,
    /// For each frame, how fast the fastest joint that IK moves is turning, in radians a second.
    pub speeds: Vec<f32>,
    /// Of a recording: the first frame that differs from the recorded one in any bit.
    pub first_difference: Option<(usize, Difference)>,
    /// The first that differs [significantly](Difference::is_significant).
    pub first_significant: Option<(usize, Difference)>,
    /// The frames in which a [probe was guessed](Frame::probe_is_guessed).
    pub guessed: Vec<RangeInclusive<usize>>,
    /// The [problem](Frame::problem) that ended it early.
    pub problem: Option<String>,
}

/// Plays every frame and shows it to `each`, which stops the survey by giving `None`.
pub fn survey<T: Real>(
    scene: &Scene<T>,
    mut each: impl FnMut(Frame<'_, T>) -> Option<()>,
) -> Option<Survey> {
    let (mut survey, mut list) = (Survey::default(), SuspectList::default());
    let (mut player, mut histories) = (scene.player(), History::all(scene));
    let mut swivels: Vec<_> = histories.iter().map(|_| flips::Swivel::default()).collect();
    let mut posture = Posture::new(scene);
    while let Some(frame) = player.advance() {
        if let Some(problem) = frame.problem() {
            survey.problem = Some(format!("at frame {}, {problem}", frame.index()));
            break;
        }
        each(frame)?;
        survey.compare(&frame);
        let (mut error, mut speed) = (0.0_f64, 0.0_f64);
        let has_bad_input = bad_input(&frame, &mut list);
        for (history, swivel) in histories.iter_mut().zip(&mut swivels) {
            history.add(&frame);
            error = error.max(reported_faults(&frame, history, has_bad_input, &mut list));
            speed = speed.max(history.speed());
            flips::review(history, swivel, scene.skeleton(), &mut list);
            jolts::review(history, scene.skeleton(), &mut list);
        }
        if !has_bad_input {
            posture.review(&frame, &mut list);
        }
        survey.errors.push(error as f32);
        survey.speeds.push(speed as f32);
    }
    for (history, swivel) in histories.iter().zip(&mut swivels) {
        flips::conclude(history, swivel, scene.skeleton(), &mut list);
    }
    (survey.suspects, survey.omitted) = list.finish();
    Some(survey)
}

impl Survey {
    fn compare<T: Real>(&mut self, frame: &Frame<T>) {
        let (index, difference) = (frame.index(), frame.difference().map(|it| (frame.index(), it)));
        self.first_difference = self.first_difference.or(difference);
        self.first_significant =
            self.first_significant.or(difference.filter(|it| it.1.is_significant));
        if (0..frame.probes().len()).any(|probe| frame.probe_is_guessed(probe)) {
            let run = self.guessed.pop_if(|run| run.end() + 1 == index);
            self.guessed.push(run.map_or(index, |run| *run.start())..=index);
        }
    }
}
