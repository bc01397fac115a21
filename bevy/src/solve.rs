//! Poses every character, on all threads.

use std::sync::Arc;

use bevy_animation::AnimationClip;
use bevy_asset::AssetId;
use bevy_ecs::{
    prelude::*,
    query::QueryData,
    system::{StaticSystemParam, SystemParamItem},
};
use bevy_time::Time;
use ik::{
    Body, LocalPose, Placement, Skeleton,
    character::{Character, CharacterReport, CharacterRig},
    climb::{Climber, Crag},
    feet::Motion,
    ground::Rock,
};

use crate::{
    Climbing, GeneratedWalk, HandGoals, IkChains, IkCharacter, IkDetail, IkPhysics, LookAt,
    PlantFeet,
    binding::Found,
    chains::Chains,
    climbing::{Climb, UP},
    clips::Clips,
    goals::Scene,
    physics::Queries,
    pose::JointPoses,
    rig::Rig,
    spaces::{Transforms, placement, wide},
};

/// What the plugin has found of an [`IkCharacter`], and how its last frame went. It is added once the skeleton is there.
#[derive(Component)]
pub struct IkState {
    /// For the log.
    pub(crate) name: String,
    pub(crate) rig: Arc<Rig>,
    /// A rig that was found later from more evidence, and agreed. It is kept so that others need not find it again.
    pub(crate) confirmed_by: Option<Arc<Rig>>,
    /// Whether it has been seen without IK, so that its first frame must have none.
    fades_in: bool,
    /// Only a character that has had chains has solvers of its own.
    solvers: Option<Box<CharacterRig>>,
    pub(crate) character: Character,
    model: Entity,
    player: Option<Entity>,
    leader: Option<AssetId<AnimationClip>>,
    pub(crate) poses: JointPoses,
    pub(crate) chains: Chains,
    pub(crate) climb: Climb,
    pub(crate) placement: Placement,
    /// Whether one of its entities is gone.
    pub(crate) is_broken: bool,
    has_warned: bool,
    /// Whether each hand was missing its goal in the last frame.
    pub(crate) misses: [bool; 2],
    #[cfg(feature = "record")]
    pub(crate) recording: Option<ik::record::Character>,
}

#[derive(QueryData)]
pub struct Asked {
    entity: Entity,
    character: &'static IkCharacter,
    feet: Option<&'static PlantFeet>,
    walk: Option<&'static GeneratedWalk>,
    gaze: Option<&'static LookAt>,
    hands: Option<&'static HandGoals>,
    chains: Option<&'static IkChains>,
    climbing: Option<&'static Climbing>,
}

impl IkState {
    pub(crate) fn new(name: String, rig: Arc<Rig>, found: Found) -> Self {
        Self {
            confirmed_by: None,
            fades_in: !found.is_new,
            solvers: None,
            character: rig.solvers.character(),
            poses: JointPoses::new(found.entities, &rig.skeleton),
            model: found.model,
            player: found.player,
            leader: None,
            chains: Chains::default(),
            climb: Climb::default(),
            placement: Placement::default(),
            is_broken: false,
            has_warned: false,
            misses: [false; 2],
            #[cfg(feature = "record")]
            recording: None,
            name,
            rig,
        }
    }

    /// Whether it has these joints and this player, and the body of this rig.
    pub(crate) fn fits(&self, rig: &Rig, found: &Found) -> bool {
        let parts = |body: &Body| {
            (body.limbs().map(|it| it.joints().to_vec()).collect::<Vec<_>>(), body.head())
        };
        let (own, other) = (self.body(), rig.solvers.body());
        (self.joints(), self.player, &self.rig.targets)
            == (&found.entities, found.player, &rig.targets)
            && parts(own) == parts(other)
            && own.forward().dot(&other.forward()) > 0.9
            && rig.solvers.planter().is_none_or(|it| {
                f64::from(own.floor() - other.floor()).abs() < 0.01 * it.leg_length()
            })
    }

    /// Its joints.
    pub fn skeleton(&self) -> &Skeleton {
        &self.rig.skeleton
    }

    /// The entity of each of those.
    pub fn joints(&self) -> &[Entity] {
        &self.poses.entities
    }

    /// Which of them are its limbs, its spine and its head.
    pub fn body(&self) -> &Body {
        self.rig.solvers.body()
    }

    /// How its feet, its gaze and its hands came out.
    pub fn report(&self) -> CharacterReport<'_> {
        self.character.report()
    }

    /// Its climber, if it has ever climbed. That says what each limb holds, and why it rests.
    pub fn climber(&self) -> Option<&Climber> {
        self.climb.climber.as_deref()
    }

    /// How fast the clip that leads its legs walks at its own pace, in world units a second. Scale the clip's speed by your own
    /// over this, and the stride fits.
    pub fn clip_speed(&self) -> Option<f32> {
        let gaits = self.rig.gaits.read().ok()?;
        Some(
            self.placement
                .direction_to_world::<f64>(gaits.get(&self.leader?)?.as_ref()?.velocity())
                .norm() as f32,
        )
    }

    /// Forgets the last frame, as after a teleport.
    pub fn reset(&mut self) {
        self.character.reset();
    }

    /// Characters share their thread's solvers, so that a crowd does not take a copy each.
    fn with_solvers<R>(
        &mut self,
        asked: &AskedItem,
        work: impl FnOnce(&mut Self, &mut CharacterRig) -> R,
    ) -> R {
        let rig = self.rig.clone();
        let Some(mut own) =
            self.solvers.take().or_else(|| asked.chains.map(|_| rig.solvers.clone().into()))
        else {
            return work(
                self,
                &mut rig.on_threads.get_or(|| rig.solvers.clone().into()).borrow_mut(),
            );
        };
        let result = work(self, &mut own);
        self.solvers = Some(own);
        result
    }

    fn set_goals(
        &mut self,
        solvers: &mut CharacterRig,
        asked: &AskedItem,
        transforms: &Transforms,
    ) {
        let Self { name, rig, character, poses, chains, .. } = self;
        let scene = Scene { transforms, joints: &poses.entities };
        let detail =
            if std::mem::take(&mut self.fades_in) { IkDetail::Off } else { asked.character.detail };
        character.set_detail(detail.into());
        character.plant_feet(asked.feet.is_some());
        scene.set_gaze_and_hands(character, asked.gaze, asked.hands);
        chains.update(asked.chains, (solvers, character), (name, &rig.skeleton), scene);
        if let Some(planter) = solvers.planter_mut() {
            let feet = asked.feet.cloned().unwrap_or_default();
            let (mut settings, walk) =
                (planter.settings(), asked.walk.cloned().unwrap_or_default());
            (settings.step_height, settings.max_slope) = (feet.step_height, feet.max_slope);
            (settings.cadence, settings.step_lift, settings.arm_swing) =
                (walk.cadence, walk.step_lift, walk.arm_swing);
            if settings != planter.settings() {
                planter.set_settings(settings);
            }
        } else if asked.feet.is_some() {
            self.warn("no legs were found, so its feet are not planted. `ik inspect` on its file shows what was found");
        }
    }

    fn warn(&mut self, why: &str) {
        if !std::mem::replace(&mut self.has_warned, true) {
            log::warn!("{}: {why}", self.name);
        }
    }

    /// `None` if one of its entities is gone.
    fn solve(
        &mut self,
        solvers: &mut CharacterRig,
        asked: &AskedItem,
        time: &Time,
        (transforms, clips): (&Transforms, &Clips),
        mut rock: impl Rock,
    ) -> Option<()> {
        self.poses.read(&transforms.locals)?;
        let model = transforms.world(self.model)?;
        self.placement = placement(&model);
        self.set_goals(solvers, asked, transforms);

        let leader = clips.leader(self.player, &self.rig, self.leader);
        self.leader = leader.map(|it| it.0);
        let gait = leader.and_then(|(clip, seconds)| Some((clips.gait(&self.rig, clip)?, seconds)));
        let mut motion = Motion::new(self.placement, time.delta_secs());
        if let Some(feet) = asked.feet {
            motion = motion.weight(feet.weight).airborne(feet.is_airborne);
            motion = feet.velocity.map_or(motion, |it| motion.velocity(wide(it)));
        }
        motion = match (asked.walk, &gait) {
            (Some(walk), _) if walk.clings => motion.clinging(),
            (Some(_), _) => motion.generated(),
            (None, Some((gait, seconds))) => motion.gait(gait, *seconds),
            (None, None) => motion,
        };
        if asked.walk.is_some() && leader.is_none() && asked.character.detail != IkDetail::Off {
            // A rest pose need not stand, so its legs are bent as they are in the body's pose.
            let joints = self.rig.skeleton.joints().iter().zip(solvers.body().pose().iter());
            for (own, (_, standing)) in self
                .poses
                .pose
                .iter_mut()
                .zip(joints)
                .filter(|(own, (joint, _))| *own == joint.rest())
            {
                *own = *standing;
            }
        }

        self.climb.steer(
            asked.climbing,
            (solvers, &self.poses.pose, self.placement),
            transforms,
            &mut rock,
        );
        let was_on = self.climb.is_on();
        let parts = (solvers, &mut self.character, &mut self.climb);
        #[cfg(feature = "record")]
        match &mut self.recording {
            Some(it) => update(
                parts,
                &mut it.record(&mut self.poses.pose, time.elapsed_secs_f64()),
                motion,
                rock,
            ),
            None => update(parts, &mut self.poses.pose, motion, rock),
        }
        #[cfg(not(feature = "record"))]
        update(parts, &mut self.poses.pose, motion, rock);
        self.poses.finish();
        if let Some(trouble) = self.report().trouble().filter(|_| !self.has_warned) {
            self.warn(&trouble.to_string());
        }
        if was_on {
            let parent = transforms
                .parents
                .get(asked.entity)
                .ok()
                .and_then(|it| transforms.world(it.parent()));
            self.climb.follow([transforms.world(asked.entity)?, model, parent.unwrap_or_default()]);
            self.placement = self.climber()?.placement();
        }
        Some(())
    }
}

fn update(
    (rig, character, climb): (&mut CharacterRig, &mut Character, &mut Climb),
    pose: &mut impl LocalPose<f32>,
    motion: Motion,
    mut rock: impl Rock,
) {
    match &mut climb.climber {
        Some(climber) => rig.update_climbing(
            character,
            climber,
            pose,
            motion,
            Crag::new(&mut rock, UP, &climb.holds),
        ),
        None => rig.update(character, pose, motion, rock),
    };
}

pub fn solve<P: IkPhysics>(
    mut characters: Query<(&mut IkState, Asked)>,
    (transforms, clips): (Transforms, Clips),
    physics: StaticSystemParam<P::Param>,
    time: Res<Time>,
) where
    for<'w, 's> SystemParamItem<'w, 's, P::Param>: Sync,
{
    let param = &*physics;
    characters.par_iter_mut().for_each(|(mut state, asked)| {
        let rock = Queries::<P> { param, character: asked.entity };
        state.is_broken = state.is_broken
            || state
                .with_solvers(&asked, |state, solvers| {
                    state.solve(solvers, &asked, &time, (&transforms, &clips), rock)
                })
                .is_none();
    });
}
