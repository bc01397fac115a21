//! Judges a biped's legs on ground that is made of boxes, beside those of a twin who has no IK. Lengths are in legs.

use bevy::{math::bounding::Aabb3d, prelude::*};

const SOLE_WIDTH: f32 = 0.11;
/// For so many frames at each end of a stance, a foot may still be landing or leaving.
const SETTLING: usize = 3;
/// A foot drags below the first of these heights, and has stepped above the second.
const DRAGGING: [f32; 2] = [0.01, 0.04];
/// In a frame, a foot that moves less than this is held still.
const STILL: f32 = 0.2 / 60.0;

#[derive(Clone, Copy)]
pub struct Leg {
    /// The hip, the knee, the ankle and the toe.
    pub joints: [Vec3; 4],
    /// To the side of the foot.
    pub across: Vec3,
}

/// The twin stands on a level floor at height 0, under the character.
pub struct Frame {
    pub own: [Leg; 2],
    pub twin: [Leg; 2],
    /// Whether each clip that has some weight has each foot planted.
    pub is_down: [bool; 2],
    /// The height of the character's capsule.
    pub floor: f32,
}

/// Every sample of each measure.
#[derive(Default)]
pub struct Measures {
    /// How deep a sole or a knee is in the ground.
    pub sink: Vec<f32>,
    /// How high a foot is held still that should be down, and how high the lower foot is while one should be.
    pub hover: Vec<f32>,
    pub float: Vec<f32>,
    /// How far a foot drags in one stance.
    pub skid: Vec<f32>,
    /// How much sharper than the twin's the motion of a leg's joints is, and that of the hips.
    pub jolt: Vec<f32>,
    pub bump: Vec<f32>,
    /// How much nearer than a sole's width, and than the twin's, the lower legs come to each other.
    pub cross: Vec<f32>,
    /// How far the hips are from the twin's: up or down, and over the floor.
    pub sag: Vec<f32>,
    pub lean: Vec<f32>,
}

/// The 99th percentile and the worst, in percent.
pub fn tail(samples: &[f32]) -> [f32; 2] {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f32::total_cmp);
    [sorted.len() * 99 / 100, sorted.len() - 1].map(|it| 100.0 * sorted[it].max(0.0))
}

/// It is negative inside.
fn distance(boxes: &[Aabb3d], point: Vec3) -> f32 {
    let to_box = |it: &Aabb3d| {
        let outside = (Vec3::from(it.min) - point).max(point - Vec3::from(it.max));
        outside.max(Vec3::ZERO).length() + outside.max_element().min(0.0)
    };
    boxes.iter().map(to_box).fold(f32::MAX, f32::min)
}

fn spaced(from: Vec3, to: Vec3, parts: u8) -> impl Iterator<Item = Vec3> + Clone {
    (0..=parts).map(move |it| from.lerp(to, f32::from(it) / f32::from(parts)))
}

fn hips(legs: &[Leg; 2]) -> Vec3 {
    legs[0].joints[0].midpoint(legs[1].joints[0])
}

fn apart(legs: &[Leg; 2]) -> f32 {
    let [left, right] = legs.map(|Leg { joints: [_, knee, ankle, toe], .. }| {
        spaced(knee, ankle, 16).chain(spaced(ankle, toe, 8))
    });
    left.flat_map(|own| right.clone().map(move |it| own.distance(it))).fold(f32::MAX, f32::min)
}

impl Measures {
    /// `thickness` is how high the ankle and the toe are above the sole.
    pub fn add(&mut self, frames: &[Frame], thickness: [f32; 2], boxes: &[Aabb3d]) {
        let [heel, toe] = thickness.map(|it| Vec3::Y * it);
        let sole = |leg: Leg| spaced(leg.joints[2] - heel, leg.joints[3] - toe, 4);
        let gap = |frame: &Frame, side: usize| {
            let edge = frame.own[side].across * SOLE_WIDTH / 2.0;
            let points = sole(frame.own[side]).flat_map(|it| spaced(it - edge, it + edge, 2));
            [
                points.map(|it| distance(boxes, it)).fold(f32::MAX, f32::min),
                sole(frame.twin[side]).map(|it| it.y).fold(f32::MAX, f32::min),
            ]
        };
        let gaps: Vec<_> = frames.iter().map(|it| [gap(it, 0), gap(it, 1)]).collect();
        let raised = |at: usize, side: usize| gaps[at][side][0] - gaps[at][side][1].max(0.0);
        let is_down = |at: usize, side: usize| frames[at].is_down[side];
        let is_settled =
            |at: usize, side: usize| (at - SETTLING..=at + SETTLING).all(|it| is_down(it, side));
        let step = |at: usize, side: usize, axes: Vec3| {
            let moved = |joint: usize| {
                ((frames[at + 1].own[side].joints[joint] - frames[at].own[side].joints[joint])
                    * axes)
                    .length()
            };
            moved(2).min(moved(3))
        };
        let sharper = |at: usize, point: &dyn Fn(&[Leg; 2]) -> Vec3| {
            let kick = |at: usize, of: fn(&Frame) -> &[Leg; 2]| {
                (point(of(&frames[at - 1])) + point(of(&frames[at + 1]))
                    - 2.0 * point(of(&frames[at])))
                .length()
            };
            kick(at, |it| &it.own)
                - (at - SETTLING..=at + SETTLING)
                    .map(|it| kick(it, |it| &it.twin))
                    .fold(0.0, f32::max)
        };
        let mut dragged = [None; 2];
        for at in 2 * SETTLING..frames.len() - 2 * SETTLING {
            let Frame { own, twin, floor, .. } = &frames[at];
            self.sink.push(
                [0, 1]
                    .map(|side| {
                        (gaps[at][side][1].min(0.0) - gaps[at][side][0])
                            .max(-distance(boxes, own[side].joints[1]))
                    })
                    .into_iter()
                    .fold(0.0, f32::max),
            );
            self.cross.push(apart(twin).min(SOLE_WIDTH) - apart(own));
            self.sag.push((hips(own).y - hips(twin).y - floor).abs());
            self.lean.push((hips(own) - hips(twin)).xz().length());
            self.bump.push(sharper(at, &hips));
            self.jolt.push(
                (0..6)
                    .map(|it| sharper(at, &|legs| legs[it / 3].joints[1 + it % 3]))
                    .fold(0.0, f32::max),
            );
            let settled = (0..2).filter(|&side| is_settled(at, side));
            self.float.extend(
                settled
                    .clone()
                    .map(|side| raised(at, side))
                    .reduce(f32::min)
                    .map(|it| it.min(gaps[at][0][0]).min(gaps[at][1][0])),
            );
            let is_held =
                |side| (at - SETTLING..at + SETTLING).all(|it| step(it, side, Vec3::ONE) < STILL);
            self.hover
                .extend(settled.map(|side| if is_held(side) { raised(at, side) } else { 0.0 }));
            for (side, sum) in dragged.iter_mut().enumerate() {
                let grip = (DRAGGING[1] - raised(at, side).max(raised(at + 1, side)))
                    / (DRAGGING[1] - DRAGGING[0]);
                match grip > 0.0 && is_down(at, side) && is_down(at + 1, side) {
                    true => {
                        *sum.get_or_insert(0.0) +=
                            grip.min(1.0) * step(at, side, Vec3::new(1.0, 0.0, 1.0))
                    }
                    false => self.skid.extend(sum.take()),
                }
            }
        }
    }
}
