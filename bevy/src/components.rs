//! What a game asks of a character.

use bevy_ecs::{entity::MapEntities, prelude::*};
use bevy_math::{Vec2, Vec3};
use bevy_reflect::{Reflect, std_traits::ReflectDefault};
use ik::feet::PlanterSettings;

/// A character whose skeleton is below this entity. Each of the other components adds it, and it stays when they go, so
/// that they fade. Take it away to stop all IK at once.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
pub struct IkCharacter {
    /// How much of its IK runs. A change fades.
    pub detail: IkDetail,
    /// Whether its joints keep to a person's limits. This is read once, when its skeleton is found.
    pub has_anatomical_limits: bool,
}

/// How much of a character's IK runs. Each level adds to the one before.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IkDetail {
    /// None, except for a climb.
    Off,
    /// The hands. No ray is cast.
    Low,
    /// The feet and the gaze.
    Medium,
    /// The eyes, the shoulders, twist bones and chains.
    #[default]
    Full,
}

/// Plants a character's feet on the ground, whichever clips its `AnimationPlayer` plays.
///
/// Move the character so that its soles are about on the ground under it. It may snap up a stair, as a capsule does.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default)]
#[require(IkCharacter)]
pub struct PlantFeet {
    /// From 0 for none to 1, the default. It is used as it is given, so change it gradually.
    pub weight: f32,
    /// Set this in a jump or a fall, so that the feet let go at once.
    pub is_airborne: bool,
    /// The world velocity over the ground that it stands on, without a platform's own. By default it is measured, which lags a little.
    pub velocity: Option<Vec3>,
    /// The highest step that a foot takes, as a share of a leg's length. Anything higher is a wall or a drop.
    pub step_height: f32,
    /// The steepest slope that a foot stands on, in radians.
    pub max_slope: f32,
}

impl Default for PlantFeet {
    fn default() -> Self {
        let PlanterSettings { step_height, max_slope, .. } = PlanterSettings::default();
        Self { weight: 1.0, is_airborne: false, velocity: None, step_height, max_slope }
    }
}

/// Makes up a walk from the way that the character moves, on any number of legs. Play an idle clip, or none.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default)]
#[require(PlantFeet)]
pub struct GeneratedWalk {
    /// Scales the number of steps in a second.
    pub cadence: f32,
    /// Scales how high the feet are lifted.
    pub step_lift: f32,
    /// Scales how far a biped's arms swing.
    pub arm_swing: f32,
    /// Whether splayed legs grip walls and ceilings. Turn the character so that its up follows the surface.
    pub clings: bool,
}

impl Default for GeneratedWalk {
    fn default() -> Self {
        Self { cadence: 1.0, step_lift: 1.0, arm_swing: 1.0, clings: false }
    }
}

/// Where something is. A `Vec3` or an `Entity` converts to one.
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
pub enum IkTarget {
    /// A point in the world.
    Point(Vec3),
    /// An entity, as it is in this frame. One that hangs from the character's own joints, as a weapon's grip does, is seen
    /// where IK leaves it. If it is despawned, what it was the target of fades out.
    Entity(#[entities] Entity),
}

impl From<Vec3> for IkTarget {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<Entity> for IkTarget {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

/// Turns the eyes, the head and the back toward a target. It gives up on one that is behind the back.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component)]
#[require(IkCharacter)]
pub struct LookAt {
    /// What it looks at.
    #[entities]
    pub target: IkTarget,
    /// The share of the way that it turns. A change is eased.
    pub weight: f32,
}

impl LookAt {
    /// At full weight.
    pub fn new(target: impl Into<IkTarget>) -> Self {
        Self { target: target.into(), weight: 1.0 }
    }
}

/// A target for a hand or for a chain's tip.
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
pub struct IkGoal {
    /// Where it goes.
    #[entities]
    pub target: IkTarget,
    /// Whether it also takes the rotation of a target that is an entity.
    pub takes_rotation: bool,
    /// The point that should arrive, in the joint's own frame: a palm, a fingertip.
    pub offset: Vec3,
    /// The way that the elbow or the chain bends, in the world. An arm needs none.
    pub pole_direction: Option<Vec3>,
    /// The share of the way that it goes. A change is eased.
    pub weight: f32,
}

impl IkGoal {
    /// The joint itself goes all the way there, and keeps its own rotation.
    pub fn new(target: impl Into<IkTarget>) -> Self {
        Self {
            target: target.into(),
            takes_rotation: false,
            offset: Vec3::ZERO,
            pole_direction: None,
            weight: 1.0,
        }
    }
}

/// Takes the hands to goals. A hand that has none goes back to its animation.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[require(IkCharacter)]
pub struct HandGoals {
    /// The left hand's.
    #[entities]
    pub left: Option<IkGoal>,
    /// The right hand's.
    #[entities]
    pub right: Option<IkGoal>,
}

/// Chains of a game's own, such as tails and turrets. They are solved last, in the order that they first appeared.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[require(IkCharacter)]
pub struct IkChains(#[entities] pub Vec<IkChain>);

/// The joints from a root down to one or more tips, and their goals. Joints are known by their `Name`s.
#[derive(Reflect, MapEntities, Clone, Debug)]
pub struct IkChain {
    /// What moves them.
    pub solver: ChainSolver,
    /// The topmost joint that may turn.
    pub root: String,
    /// The joint of each goal. A spline has one tip, and a goal for each point of its curve.
    pub tips: Vec<String>,
    /// In the order of the tips.
    #[entities]
    pub goals: Vec<IkGoal>,
}

impl IkChain {
    /// A chain with one tip and one target.
    pub fn new(solver: ChainSolver, root: &str, tip: &str, target: impl Into<IkTarget>) -> Self {
        Self { solver, root: root.into(), tips: vec![tip.into()], goals: vec![IkGoal::new(target)] }
    }
}

/// One of the library's solvers.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub enum ChainSolver {
    /// For a limb. It bends at the joint that is nearest to its middle.
    TwoBone,
    /// For tails and spines.
    Ccd,
    /// For ropes and tentacles.
    Fabrik,
    /// For plants, and other trees with several tips.
    FabrikTree,
    /// For several goals that share joints, and for robot arms.
    Dls,
    /// Lays the chain along a curve through its goals.
    Spline,
    /// Points this axis of the tip at the target. The axis is read once, when the chain first appears.
    Aim(Vec3),
}

/// Add this to get on the rock that the model's face is toward, and take it away to let go.
///
/// While it is there the plugin moves this entity, so stop your own movement, and keep playing a standing clip. The plugin takes it
/// away, and sends a [`ClimbEnded`](crate::ClimbEnded), if there is nothing to get on or once the character stands again.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[require(IkCharacter)]
pub struct Climbing {
    /// The way to go: X is to its right, and Y is up. At zero it rests.
    pub stick: Vec2,
    /// In world units a second. With none, it moves one limb at a time.
    pub speed: Option<f32>,
    /// Its velocity as it gets on, if that is from a jump.
    pub entry_velocity: Vec3,
    /// The only places that its hands may take. Keep their order. With none, it grips the rock anywhere.
    #[entities]
    pub holds: Vec<IkTarget>,
}
