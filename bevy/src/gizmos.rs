//! Draws what IK did, with the library's debug lines.

use bevy_app::{App, PostUpdate};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::{config::GizmoConfigStore, prelude::*};
use bevy_reflect::Reflect;
use ik::{Pose, Side, debug::Drawing, nalgebra::Point3};

use crate::{
    HandGoals, IkChains, IkState, IkSystems, IkTarget,
    spaces::{Transforms, narrow, wide},
};

/// A marker's radius, as a share of the skeleton's size.
const MARKER: f32 = 0.02;

/// Draws a character's bones, its pose before IK, its footholds and its goals, over everything else.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct IkGizmos;

#[derive(GizmoConfigGroup, Reflect, Default)]
struct Lines;

/// Call it once all the plugins are built, since an app that draws nothing has no gizmos.
pub fn add(app: &mut App) {
    app.register_type::<IkGizmos>();
    if app.world().contains_resource::<GizmoConfigStore>() {
        app.insert_gizmo_config(Lines, GizmoConfig { depth_bias: -1.0, ..GizmoConfig::default() })
            .add_systems(
                PostUpdate,
                draw.after(IkSystems::Solve).before(bevy_gizmos::GizmoMeshSystems),
            );
    }
}

type Shown = (&'static IkState, Option<&'static HandGoals>, Option<&'static IkChains>);

fn draw(
    characters: Query<Shown, With<IkGizmos>>,
    transforms: Transforms,
    mut gizmos: Gizmos<Lines>,
) {
    for (state, hands, chains) in characters.iter().filter(|it| !it.0.is_broken) {
        let (skeleton, pose, report) = (state.skeleton(), &state.poses.pose, state.report());
        let at = |joint: usize| skeleton.model_transform(pose, joint).position();
        let size =
            (0..pose.len()).map(|it| (at(it) - at(pose.len() - 1)).norm()).fold(0.0, f32::max);
        let mut drawing = Drawing::new(MARKER * size);
        drawing.ghost(skeleton, &state.poses.animated().collect::<Pose>());
        drawing.bones(skeleton, pose);

        let to_model = |point: Point3<f64>| state.placement.point_to_model::<f32>(point);
        for (leg, foot) in state.body().legs().iter().zip(report.feet()) {
            let place = if foot.is_planted() { Some(foot.contact()) } else { foot.landing() };
            place
                .into_iter()
                .for_each(|it| drawing.goal(at(leg.end()), to_model(it), foot.shortfall() == 0.0));
        }
        let hands =
            hands.into_iter().flat_map(|it| [(Side::Left, it.left), (Side::Right, it.right)]);
        let hands = hands.filter_map(|(side, goal)| {
            Some((
                state.body().arms().iter().find(|it| it.side() == side)?.end(),
                goal?,
                report.hand(side)?,
            ))
        });
        let chains =
            state.chains.0.iter().filter_map(|it| Some((it.id?, chains?.0.get(it.place?)?)));
        let tips = chains.flat_map(|(id, chain)| {
            let tips = chain.tips.iter().cycle().map_while(|it| skeleton.find(it));
            tips.zip(chain.goals.iter().copied())
                .zip(report.chain(id))
                .map(|((tip, goal), report)| (tip, goal, report))
        });
        for (tip, goal, report) in hands.chain(tips) {
            let point = match goal.target {
                IkTarget::Point(point) => Some(point),
                IkTarget::Entity(entity) => transforms.world(entity).map(|it| it.translation),
            };
            point
                .into_iter()
                .for_each(|it| drawing.goal(at(tip), to_model(wide(it).into()), report.reached()));
        }
        for line in drawing.lines() {
            let [from, to] = [line.from, line.to]
                .map(|it| narrow(state.placement.point_to_world::<f32>(it).coords));
            let [red, green, blue] = line.kind.colour();
            gizmos.line(from, to, Color::srgb_u8(red, green, blue));
        }
    }
}
