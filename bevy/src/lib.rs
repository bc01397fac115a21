//! The [`ik`] library as a Bevy plugin: put one component on a glTF character, and its feet are planted.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_ik::{Avian, IkPlugin, LookAt, PlantFeet};
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     let hero = WorldAssetRoot(assets.load("hero.glb#Scene0"));
//!     commands.spawn((hero, PlantFeet::default(), LookAt::new(Vec3::new(2.0, 1.6, 3.0))));
//! }
//!
//! App::new().add_plugins(IkPlugin::<Avian>::default()).add_systems(Startup, spawn);
//! ```
//!
//! | To | Add |
//! |---|---|
//! | Put feet on the ground | [`PlantFeet`] |
//! | Walk with no clip | [`GeneratedWalk`] |
//! | Watch something | [`LookAt`] |
//! | Reach for something | [`HandGoals`] |
//! | Bend a tail or aim a turret | [`IkChains`] |
//! | Climb | [`Climbing`] |
//!
//! They go on the entity that has the character's scene, or on one above that, and may come and go at any time.
//! `docs/bevy.md` is the manual.
//!
//! # Features
//! | Feature | Adds |
//! |---|---|
//! | `avian` | Ground and rock from Avian's spatial queries. Other physics needs an [`IkPhysics`] |
//! | `gizmos`, the default | `IkGizmos`, which draws what IK did |
//! | `record` | `RecordPlugin`, which saves the last seconds for `ik-viewer` |

#[cfg(feature = "avian")]
mod avian;
mod binding;
mod chains;
mod climbing;
mod clips;
mod components;
#[cfg(feature = "gizmos")]
mod gizmos;
mod goals;
mod messages;
mod physics;
mod pose;
#[cfg(feature = "record")]
mod record;
mod rig;
mod solve;
mod spaces;

use std::marker::PhantomData;

#[cfg(feature = "avian")]
pub use avian::{Avian, NotGround, SurfaceTag};
use bevy_animation::AnimationClip;
use bevy_app::{AnimationSystems, App, Plugin, PostUpdate};
use bevy_asset::Assets;
use bevy_ecs::{prelude::*, system::SystemParamItem};
use bevy_transform::TransformSystems;
pub use components::{
    ChainSolver, Climbing, GeneratedWalk, HandGoals, IkChain, IkChains, IkCharacter, IkDetail,
    IkGoal, IkTarget, LookAt, PlantFeet,
};
#[cfg(feature = "gizmos")]
pub use gizmos::IkGizmos;
pub use ik;
pub use messages::{ClimbEnded, Footstep, Miss, Part};
pub use physics::{IkPhysics, SurfaceHit};
#[cfg(feature = "record")]
pub use record::{RecordPlugin, RecordingSaved};
pub use solve::IkState;

/// Makes the manual's code a test, except for its first program, which needs the renderer.
#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;

/// Runs IK for every [`IkCharacter`], on the ground that `P` knows of. With `()` there is none.
pub struct IkPlugin<P: IkPhysics = ()>(PhantomData<fn() -> P>);

/// The plugin's systems, in `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IkSystems {
    /// Finds the skeletons of new characters, before Bevy animates them.
    Bind,
    /// Poses the characters, after animation and before transforms propagate. Move characters and targets before this.
    Solve,
}

impl<P: IkPhysics> Default for IkPlugin<P> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<P: IkPhysics> Plugin for IkPlugin<P>
where
    for<'w, 's> SystemParamItem<'w, 's, P::Param>: Sync,
{
    fn build(&self, app: &mut App) {
        let bind = (
            binding::note_rest_poses,
            binding::unbind,
            binding::bind,
            clips::forget_changed.run_if(resource_exists::<Assets<AnimationClip>>),
        );
        let solve = (solve::solve::<P>, pose::write, messages::send, messages::refuse_climbs);
        app.init_resource::<rig::Rigs>()
            .add_observer(binding::on_scene)
            .add_observer(binding::on_graph)
            .add_message::<Footstep>()
            .add_message::<Miss>()
            .add_message::<ClimbEnded>()
            .register_type::<IkCharacter>()
            .register_type::<PlantFeet>()
            .register_type::<GeneratedWalk>()
            .register_type::<LookAt>()
            .register_type::<HandGoals>()
            .register_type::<IkChains>()
            .register_type::<Climbing>()
            .configure_sets(PostUpdate, IkSystems::Bind.before(AnimationSystems))
            .configure_sets(
                PostUpdate,
                IkSystems::Solve
                    .after(AnimationSystems)
                    .after(IkSystems::Bind)
                    .before(TransformSystems::Propagate),
            )
            .add_systems(
                PostUpdate,
                (bind.chain().in_set(IkSystems::Bind), solve.chain().in_set(IkSystems::Solve)),
            );
    }

    #[cfg(feature = "gizmos")]
    fn finish(&self, app: &mut App) {
        gizmos::add(app);
    }
}
