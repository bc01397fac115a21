//! Predicts where the character's body will be a little later.

use super::{
    Gait, Motion, PathPoint,
    barriers::Barriers,
    gait::Cursor,
    geometry::{Vector, Yaw, capped, level},
    space::Space,
    travel::Travel,
};
use crate::math::Lane;

/// The character's future, in this frame's upright space.
#[derive(Clone, Copy)]
pub(super) struct Forecast<'a> {
    pub gait: Option<&'a Gait>,
    pub travel: &'a Travel,
    /// How many of the gait's samples pass in a second.
    pub pace: f32,
    /// The yaw from clip space, with the stride's own.
    pub facing: Yaw,
    pub now: Moment,
    /// The velocity that the clip does not account for, once its stride is yawed.
    slide: Vector,
    /// How far the pelvis has been moved from barriers.
    shift: Vector,
    path: &'a [PathPoint],
    space: &'a Space,
    pub barriers: &'a Barriers,
}

/// The body at one time.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub seconds: f32,
    /// Its place on the floor.
    pub body: Vector,
    /// How far it has yawed since now, as an angle and as a rotation.
    pub angle: f32,
    pub yaw: Yaw,
    /// The clip's time, and where the clip then has its trunk in clip space.
    pub cursor: Cursor,
    pub trunk: Vector,
}

impl<'a> Forecast<'a> {
    #[inline]
    pub fn new(
        (motion, space): (&Motion<'a>, &'a Space),
        travel: &'a Travel,
        barriers: &'a Barriers,
        (stride_yaw, shift): (f32, Vector),
    ) -> Self {
        let (gait, stride_yaw) = (motion.gait.map(|(gait, _)| gait), Yaw::new(stride_yaw));
        let cursor = gait.map_or(Cursor::default(), |gait| gait.cursor(travel.position));
        let trunk = gait.map_or(Vector::zero(), |gait| gait.trunk_at(cursor));
        let (body, yaw) = (travel.body + shift, Yaw::new(0.0));
        Self {
            pace: gait.map_or(0.0, |gait| gait.rate * travel.rate),
            facing: Yaw::new(travel.facing).then(stride_yaw),
            now: Moment { seconds: 0.0, body, angle: 0.0, yaw, cursor, trunk },
            slide: travel.velocity() - stride_yaw.rotate(travel.own_velocity),
            path: motion.path,
            gait,
            travel,
            shift,
            space,
            barriers,
        }
    }

    pub fn after(&self, seconds: f32) -> Moment {
        let mut moment = Moment { seconds, ..self.now };
        if let Some(gait) = self.gait {
            moment.cursor = gait.cursor(self.travel.position + f64::from(self.pace * seconds));
            moment.trunk = gait.trunk_at(moment.cursor);
        }
        let way = self.facing.rotate(moment.trunk - self.now.trunk) + self.slide * seconds;
        if !self.path.is_empty() {
            let (origin, angle) = self.on_path(seconds);
            let sway = way - self.travel.velocity() * seconds;
            (moment.angle, moment.yaw) = (angle, Yaw::new(angle));
            moment.body = origin + moment.yaw.rotate(self.travel.body + sway) + self.shift;
        } else if self.travel.yaw_rate != 0.0 {
            // The body goes round an arc, whose chord is yawed half as far as its end, and then straight on.
            let (unbounded, most) = (self.travel.yaw_rate * seconds, self.travel.yaw_left());
            moment.angle = unbounded.within(-most, most);
            moment.yaw = Yaw::new(moment.angle);
            let on_arc = most / unbounded.abs().at_least(most);
            let chord = Yaw::new(0.5 * moment.angle).rotate(way);
            moment.body += moment.yaw.rotate(way).lerp(chord, on_arc);
        } else {
            moment.body += way;
        }
        moment.body = self.barriers.stopped(self.now.body, moment.body);
        moment
    }

    /// Where the placement meets the ground at a moment. That is what snaps up and down stairs.
    pub fn origin(&self, moment: &Moment) -> Vector {
        // Root motion takes the body away from the origin, and then the placement follows the ground under the body.
        let own = if self.gait.is_some_and(|it| it.has_root_motion) {
            Vector::zero()
        } else {
            capped(self.travel.body, 0.2)
        };
        moment.body - self.shift - moment.yaw.rotate(own)
    }

    /// The origin and the yaw of the game's own prediction. It goes straight on past the last point.
    fn on_path(&self, seconds: f32) -> (Vector, f32) {
        let next = self.path.partition_point(|it| it.seconds < seconds).min(self.path.len() - 1);
        let read = |point: &PathPoint| {
            let drift = self.space.drift_since(&point.placement);
            (point.seconds, level(drift.shift), drift.yaw())
        };
        let (from, to) =
            (self.path[..next].last().map(read).unwrap_or_default(), read(&self.path[next]));
        let share = (seconds - from.0) / (to.0 - from.0).at_least(1e-3);
        (from.1.lerp(to.1, share), from.2 + (to.2 - from.2) * share.within(0.0, 1.0))
    }
}
