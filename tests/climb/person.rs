//! A standing person under a whole-body solver, and the film of its poses.

use ik::{Pose, Report, Skeleton, whole_body::*};
use support::{
    Rig, Vector, Z,
    rigs::{self, EXTREMITIES},
    walls,
};

use crate::{
    DT,
    film::{Film, most},
};

pub const FEET: [Vector; 2] = [Vector::new(0.1, 0.04, 0.0), Vector::new(-0.1, 0.04, 0.0)];

pub struct Person {
    pub poser: WholeBody,
    pub input: Pose,
    pub film: Film,
    pub reports: Vec<Report>,
}

impl Person {
    pub fn of(rig: &Rig) -> Self {
        let skeleton: Skeleton = rig.skeleton();
        let (body, tips) = (walls::body(&skeleton, Z), EXTREMITIES.map(|name| rig.find(name)));
        let mut poser = WholeBody::new(&skeleton, &body, rig.find("pelvis"), &tips).unwrap();
        (0..2).for_each(|foot| poser.set_goal(2 + foot, BodyGoal::contact::<f64>(FEET[foot])));
        Self { poser, input: rig.input(), film: Film::new(&skeleton), reports: Vec::new() }
    }

    /// With both feet planted.
    pub fn new() -> Self {
        Self::of(&rigs::person())
    }

    pub fn play(&mut self, frames: usize) {
        for _ in 0..frames {
            let mut pose = self.input.clone();
            self.reports = self.poser.update(&mut pose, DT).into();
            self.film.add(pose);
        }
    }

    /// Eases the left hand's goal from where the hand is, in so many frames.
    pub fn reach(&mut self, to: Vector, frames: usize) {
        self.play(1);
        let from = self.film.at("hand_l");
        for share in (1..=frames).map(|it| it as f64 / frames as f64) {
            self.poser.set_goal(
                0,
                BodyGoal::reach::<f64>(from.lerp(&to, share * share * (3.0 - 2.0 * share))),
            );
            self.play(1);
        }
    }

    /// The farthest that a foot has ever been from its place.
    pub fn slip(&self) -> f64 {
        most(
            ["foot_l", "foot_r"]
                .into_iter()
                .zip(FEET)
                .flat_map(|(name, place)| self.film.track(name).map(move |at| (at - place).norm())),
        )
    }

    pub fn words(&self, tip: usize) -> String {
        self.reports[tip].miss().unwrap().explain(&self.film.skeleton).to_string()
    }
}
