//! Gets a character on and off the rock as its [`Climbing`] comes and goes.

use bevy_math::Vec3;
use bevy_transform::prelude::*;
use ik::{
    Placement, Pose,
    character::CharacterRig,
    climb::{Climber, Crag, Heading, Hold},
    ground::Rock,
};

use crate::{
    Climbing, IkTarget,
    spaces::{Transforms, wide},
};

pub const UP: [f64; 3] = [0.0, 1.0, 0.0];

#[derive(Default)]
pub struct Climb {
    /// It is made when the character first climbs.
    pub climber: Option<Box<Climber>>,
    pub holds: Vec<Hold>,
    /// The local transform that the climb gives the character's entity in this frame.
    pub moved: Option<Transform>,
    /// If the climb ended in this frame, whether that was because it could not begin, and why.
    pub ended: Option<Option<String>>,
}

impl Climb {
    pub fn is_on(&self) -> bool {
        self.climber.as_ref().is_some_and(|it| it.is_on())
    }

    /// Before the character is solved. `pose` is the animated one.
    pub fn steer(
        &mut self,
        wanted: Option<&Climbing>,
        (rig, pose, placement): (&CharacterRig, &Pose, Placement),
        transforms: &Transforms,
        rock: &mut impl Rock,
    ) {
        (self.moved, self.ended) = (None, None);
        let Some(wanted) = wanted else {
            return self.climber.iter_mut().filter(|it| it.is_on()).for_each(|it| it.let_go());
        };
        let hold = |target: &IkTarget| match *target {
            IkTarget::Point(point) => Hold::at(point),
            IkTarget::Entity(entity) => {
                Hold::at(transforms.world(entity).map_or(Vec3::NAN, |it| it.translation))
            }
        };
        self.holds.clear();
        self.holds.extend(wanted.holds.iter().map(hold));
        let mut climber = match self.climber.take().map_or_else(|| rig.climber().map(Box::new), Ok)
        {
            Ok(climber) => climber,
            Err(why) => return self.ended = Some(Some(why.to_string())),
        };
        let scale = placement.direction_to_world::<f32>(ik::nalgebra::Vector3::y()).norm() as f32;
        climber.set_speed(wanted.speed.map(|it| it / scale));
        climber.set_heading(Heading::stick(wanted.stick.x.into(), wanted.stick.y.into()));
        if !climber.is_on() {
            climber.set_placement(placement);
            let got_on =
                climber.get_on(Crag::new(rock, UP, &self.holds), pose, wide(wanted.entry_velocity));
            self.ended = got_on.err().map(|why| Some(why.to_string()));
        }
        self.climber = Some(climber);
    }

    /// After a frame that it began on the rock. The transforms are the character's own and its model's in the world, and
    /// its parent's.
    pub fn follow(&mut self, [own, model, parent]: [Transform; 3]) {
        let Some(climber) = &self.climber else { return };
        let placed =
            crate::spaces::to_bevy(&ik::Transform::<f64>::from(climber.placement()).cast());
        let [own, model, parent, placed] =
            [own, model, parent, placed].map(|it| it.compute_affine());
        self.moved = Some(
            GlobalTransform::from(parent.inverse() * placed * model.inverse() * own)
                .compute_transform(),
        );
        if !climber.is_on() {
            self.ended = Some(None);
        }
    }
}
