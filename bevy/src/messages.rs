//! What the plugin tells a game.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use ik::{Reason, Report, Side, Skeleton};

use crate::{Climbing, IkCharacter, IkState, binding::Unusable, spaces::narrow};

/// A foot has met the ground, or left it.
#[derive(Message, Clone, Copy, Debug)]
pub struct Footstep {
    /// Whose it is.
    pub character: Entity,
    /// Its place among the [body's](IkState::body) legs.
    pub leg: usize,
    /// Whether it has come down, which is the time for a sound. Otherwise it has lifted.
    pub has_landed: bool,
    /// The ground under it, in the world.
    pub position: Vec3,
    /// Square to its sole.
    pub normal: Vec3,
    /// The [number](crate::SurfaceHit::surface) that the physics has for the ground there.
    pub surface: u32,
}

/// A hand or a chain has begun to miss its goal. There is no other until it has reached that, or has been given up.
#[derive(Message, Clone, Debug)]
pub struct Miss {
    /// Whose it is.
    pub character: Entity,
    /// What misses.
    pub part: Part,
    /// In words, such as "0.102 short: knee is at its 90° stop". Lengths are in the model's own units.
    pub reason: String,
}

/// What a [`Miss`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// One of the [`HandGoals`](crate::HandGoals).
    Hand(Side),
    /// The one at this place in the [`IkChains`](crate::IkChains).
    Chain(usize),
}

/// The plugin has taken a character's [`Climbing`] away, so its movement is the game's again.
#[derive(Message, Clone, Debug)]
pub struct ClimbEnded {
    /// Who climbed.
    pub character: Entity,
    /// If it could not get on, why not. Otherwise it stands on the top or on the ground.
    pub refusal: Option<String>,
}

/// The words for a miss that was not there in the last frame.
fn new_miss(
    mut reports: impl Iterator<Item = Report>,
    was_missing: &mut bool,
    skeleton: &Skeleton,
) -> Option<String> {
    let miss = reports.find_map(|it| it.miss().filter(|it| it.reason() != Reason::Eased));
    let is_new = !std::mem::replace(was_missing, miss.is_some());
    miss.filter(|_| is_new).map(|it| it.explain(skeleton).to_string())
}

pub fn send(
    mut commands: Commands,
    mut states: Query<(Entity, &mut IkState)>,
    (mut footsteps, mut misses, mut climbs): (
        MessageWriter<Footstep>,
        MessageWriter<Miss>,
        MessageWriter<ClimbEnded>,
    ),
) {
    for (character, state) in states.iter_mut().filter(|it| !it.1.is_broken) {
        let IkState { character: own, rig, chains, climb, misses: hands, .. } = state.into_inner();
        let report = own.report();
        for (leg, foot) in report.feet().enumerate() {
            let Some(step) = foot.footstep() else { continue };
            let [position, normal] = [foot.contact().coords, foot.normal()].map(narrow);
            let has_landed = step == ik::feet::Footstep::Landed;
            footsteps.write(Footstep {
                character,
                leg,
                has_landed,
                position,
                normal,
                surface: foot.surface(),
            });
        }
        for (side, was_missing) in [Side::Left, Side::Right].into_iter().zip(hands) {
            let reason = new_miss(report.hand(side).into_iter(), was_missing, &rig.skeleton);
            misses.write_batch(reason.map(|reason| Miss {
                character,
                part: Part::Hand(side),
                reason,
            }));
        }
        for known in &mut chains.0 {
            let reason = new_miss(
                known.id.into_iter().flat_map(|it| report.chain(it)),
                &mut known.is_missing,
                &rig.skeleton,
            );
            misses.write_batch(reason.zip(known.place).map(|(reason, place)| Miss {
                character,
                part: Part::Chain(place),
                reason,
            }));
        }
        if let Some(refusal) = climb.ended.take() {
            commands.entity(character).try_remove::<Climbing>();
            climbs.write(ClimbEnded { character, refusal });
        }
    }
}

type Unable = (With<Climbing>, Or<(With<Unusable>, Without<IkCharacter>)>);

/// A game waits for the end of each climb, so one that cannot be solved at all must end too.
pub fn refuse_climbs(
    mut commands: Commands,
    unable: Query<Entity, Unable>,
    mut climbs: MessageWriter<ClimbEnded>,
) {
    for character in &unable {
        commands.entity(character).try_remove::<Climbing>();
        climbs.write(ClimbEnded { character, refusal: Some("it has no IK".into()) });
    }
}
