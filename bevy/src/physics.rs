//! What the plugin asks of a physics engine.

use bevy_ecs::{
    prelude::*,
    system::{ReadOnlySystemParam, SystemParamItem},
};
use bevy_math::{Dir3, Isometry3d, Ray3d, Vec3};
use ik::{
    Placement,
    ground::{Ground, Hit, Probe, Rock},
    nalgebra::Point3,
};

use crate::spaces::{narrow, wide};

/// Answers queries about the ground and the rock, in the world. Each query should leave out the `character`'s own colliders.
///
/// ```
/// use bevy::{math::Ray3d, prelude::*};
/// use bevy_ik::{IkPhysics, IkPlugin, SurfaceHit};
///
/// struct Floor;
///
/// impl IkPhysics for Floor {
///     type Param = ();
///
///     fn cast_ray(_: &(), _: Entity, ray: Ray3d, length: f32) -> Option<SurfaceHit> {
///         let distance = ray.intersect_plane(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y))?;
///         (distance <= length).then(|| SurfaceHit::new(ray.get_point(distance), Vec3::Y))
///     }
/// }
///
/// App::new().add_plugins(IkPlugin::<Floor>::default());
/// ```
pub trait IkPhysics: 'static {
    /// What the queries need of the world. Characters are solved on several threads, which share it.
    type Param: ReadOnlySystemParam;

    /// The first surface along a ray, however steep it is.
    fn cast_ray(
        param: &SystemParamItem<Self::Param>,
        character: Entity,
        ray: Ray3d,
        length: f32,
    ) -> Option<SurfaceHit>;

    /// The point of a surface that is nearest to `point`, with a normal that points out of it. Only climbing needs this.
    fn nearest(
        _param: &SystemParamItem<Self::Param>,
        _character: Entity,
        _point: Vec3,
    ) -> Option<SurfaceHit> {
        None
    }

    /// Where a [platform](SurfaceHit::platform) is in this frame. Only moving ground needs this.
    fn platform(_param: &SystemParamItem<Self::Param>, _platform: Entity) -> Option<Isometry3d> {
        None
    }
}

/// No ground at all.
impl IkPhysics for () {
    type Param = ();

    fn cast_ray(_: &(), _: Entity, _: Ray3d, _: f32) -> Option<SurfaceHit> {
        None
    }
}

/// A point of the ground or the rock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceHit {
    /// In the world.
    pub point: Vec3,
    /// Square to the surface there.
    pub normal: Vec3,
    /// The entity that it is on, if that can move.
    pub platform: Option<Entity>,
    /// A number of the game's own, such as a material, which a [`Footstep`](crate::Footstep) gives back.
    pub surface: u32,
}

impl SurfaceHit {
    /// On ground that does not move.
    pub fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal, platform: None, surface: 0 }
    }

    fn widened(self) -> Hit {
        let hit = Hit::new(wide(self.point), wide(self.normal)).with_surface(self.surface);
        self.platform.map_or(hit, |it| hit.on_platform(it.to_bits()))
    }
}

/// The physics as one character sees it.
pub(crate) struct Queries<'a, 'w, 's, P: IkPhysics> {
    pub param: &'a SystemParamItem<'w, 's, P::Param>,
    pub character: Entity,
}

impl<P: IkPhysics> Ground for Queries<'_, '_, '_, P> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let ray =
            Ray3d::new(narrow(probe.origin().coords), Dir3::new(narrow(*probe.direction())).ok()?);
        P::cast_ray(self.param, self.character, ray, probe.length() as f32).map(SurfaceHit::widened)
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        let placed = P::platform(self.param, Entity::try_from_bits(id)?)?;
        Some(Placement::new(wide(placed.translation.into()), placed.rotation.as_dquat()))
    }
}

impl<P: IkPhysics> Rock for Queries<'_, '_, '_, P> {
    fn nearest(&mut self, point: Point3<f64>, within: f64) -> Option<Hit> {
        let hit = P::nearest(self.param, self.character, narrow(point.coords))?.widened();
        ((hit.point() - point).norm() <= within).then_some(hit)
    }
}
