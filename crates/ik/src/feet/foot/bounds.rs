//! The bounds on a foot's corrections. A planted foot that meets one pivots or slides, and a swinging foot gives way.
//!
//! Each bound has some room left, and in a frame a foot may use up only a share of that room. So it slows down before
//! it gets there, and never passes. This is a discrete control barrier function (Agrawal and Sreenath 2017).

use super::{Foot, Phase, Shape};
use crate::{
    feet::{
        animated::FootPose,
        barriers::Barriers,
        geometry::{Vector, Yaw, capped, level, ramp},
        legs::Leg,
    },
    math::Lane,
};

/// The room to a bound shrinks with no shorter a time constant than this.
const BRAKING: f32 = 0.045;
/// A foot that finds itself past a bound goes back at no more than this speed, in legs or radians a second.
const RECOVERY: f32 = 2.0;
/// A planted foot pivots before it is yawed so far outward, or so far inward.
const MOST_YAW: [f32; 2] = [0.72, 0.45];
/// It slides before it is this far inward of its hip, in a biped's walk and in any other gait.
const MOST_INWARD: [f32; 2] = [0.57, 0.5];
/// The same for a leg that stands under a long body, as a dog's does.
const MOST_INWARD_UNDER_A_TRUNK: f32 = 0.4;
/// One that is high enough to meet the other knee goes no farther than this past the middle of the body, likewise.
const MOST_ACROSS: [f32; 2] = [0.28, 0.18];
/// No foot is ever farther than this from where the animation has it. One under a long body stays within that, since a
/// turn swings its hip far.
const MOST_OFFSET: [f32; 2] = [1.4, 0.6];
/// The same in a spin that is too fast to step through.
const MOST_OFFSET_IN_A_SPIN: f32 = 0.15;
/// Seen from above, a foot in the air is no farther than this from its hip, or than that beyond the animation's.
const MOST_OUT: [f32; 2] = [0.75, 0.2];
/// It may have been farther out while it was planted. It gets this much more room to gather speed in, for so many seconds.
const LIFT_OFF: [f32; 2] = [0.2, 0.25];

/// The room that was left to each bound in the last frame.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::feet) struct Room {
    yaw: [Option<f32>; 2],
    offset: Option<f32>,
    inward: Option<f32>,
    reach: Option<f32>,
    knee: Option<f32>,
    pub(super) partner: Option<f32>,
    ahead: Option<f32>,
    /// How far a riser has kept the foot from going since then. No bound makes that up at once.
    pub(super) held_back: Vector,
    /// How fast the leg is dragging the foot.
    drag: f32,
    /// How far the leg was too short for it, which is negative for one that reached.
    overreach: Option<f32>,
}

/// What bounds one foot in a frame.
pub(in crate::feet) struct Leash<'a> {
    pub leg: &'a Leg,
    pub pose: &'a FootPose,
    /// Whether it stands under a long body and follows a clip. A generated walk keeps such feet in reach by itself.
    pub is_under_trunk: bool,
    /// Where its hip is, and how long the leg is.
    pub hip: Vector,
    pub length: f32,
    /// How far that hip is from the middle of the body, at most.
    pub radius: f32,
    /// The direction to the stride's left.
    pub left: Vector,
    /// The body's speed, that of a hip as the body turns, and how far it is in a spin, from 0 to 1.
    pub speed: f32,
    pub hip_speed: f32,
    pub spinning: f32,
    /// The seconds until the foot lifts.
    pub lift: f32,
    pub dt: f32,
}

/// How far something must be pushed back from a bound. It has this much `room` now, and had that much `before`.
#[inline]
fn push_back(room: f32, before: &mut Option<f32>, dt: f32) -> f32 {
    let last = before.unwrap_or(room.at_least(0.0));
    let least = (last * BRAKING / (BRAKING + dt)).at_most(last + RECOVERY * dt);
    *before = Some(room.at_least(least));
    (least - room).at_least(0.0)
}

impl Foot {
    /// Keeps the foot within the bounds that concern it alone.
    #[inline]
    pub(in crate::feet) fn bound(&mut self, leash: &Leash) {
        let &Leash { leg, dt, .. } = leash;
        if self.phase == Phase::Stance {
            self.room.reach = None;
            self.pivot(leg.side, dt);
            self.slide(leash);
            if leg.is_erect || leash.is_under_trunk {
                self.drag(leash);
            }
        } else {
            self.room = Room { yaw: [None; 2], drag: 0.0, overreach: None, ..self.room };
            self.stay_in_reach(leash);
            match leg.is_erect || leash.is_under_trunk {
                true => self.slide(leash),
                false => self.room.inward = None,
            }
        }
        self.tether(leash);
    }

    /// Cuts the last frame's shortfall down to what a swinging leg can still lack, now that its foot has moved. Probes
    /// would otherwise look well behind a foot that is coming into reach.
    #[inline]
    pub(in crate::feet) fn update_shortfall(&mut self, shape: &Shape, hip: Vector, length: f32) {
        const SLIGHT: f32 = 0.05;
        // A foot that is below its place is held there by its hip's limit, which has not gone away.
        let is_short = self.shortfall.y > 0.0 && self.shortfall.length_squared() > SLIGHT * SLIGHT;
        if self.phase != Phase::Stance && is_short {
            let lack = (hip - self.placed(shape).0).length() - 0.88 * length;
            self.shortfall = capped(self.shortfall, lack.at_least(SLIGHT));
        }
    }

    /// Keeps the sole inside any wall, and inside any drop if it `is_low`.
    #[inline]
    pub(in crate::feet) fn keep_inside(
        &mut self,
        (leg, pose): (&Leg, &FootPose),
        (barriers, is_low): (&Barriers, bool),
        half_width: f32,
        dt: f32,
    ) {
        let mut shaped = None;
        for barrier in barriers.each().filter(|it| it.is_wall || is_low) {
            let margin = if barrier.is_wall { half_width + 0.02 + leg.forefoot } else { 0.0 };
            let room = |ball: Vector, sole: Vector| {
                barrier.distance(ball)
                    - barrier.normal.dot(sole).at_least(0.0) * f32::from(barrier.is_wall)
                    - margin
            };
            let before = &mut Some(room(self.ball, self.sole));
            let sole = *shaped.get_or_insert_with(|| self.sole_of(&self.shape(pose)));
            let offset = &mut self.corrections.offset.value;
            *offset += barrier.normal * push_back(room(pose.toe + *offset, sole), before, dt);
        }
    }

    /// Draws a swinging foot back from any wall that its knee is about to meet. The knee moves half as far.
    #[inline]
    pub(in crate::feet) fn spare_knee(
        &mut self,
        &Leash { pose, left, speed, dt, .. }: &Leash,
        barriers: &Barriers,
    ) {
        /// A knee needs this much room to a wall that it points at, and that much to one at its side.
        const KNEE_ROOM: [f32; 2] = [0.22, 0.12];
        /// In legs a second, while the knee has that room and once it is nearly at the wall.
        const FASTEST_RETREAT: [f32; 2] = [5.0, 14.0];
        let knee = pose.hip.lerp(pose.ankle() + self.corrections.offset.value, 0.5) + self.knee;
        let walls = barriers.each().filter(|it| it.is_wall && self.phase != Phase::Stance);
        let Some(wall) = walls.min_by(|a, b| a.distance(knee).total_cmp(&b.distance(knee))) else {
            return self.room.knee = None;
        };
        let aside = ((wall.normal.dot(left).abs() - 0.7) / 0.25).smooth_step();
        let room = wall.distance(knee) - KNEE_ROOM[0] - (KNEE_ROOM[1] - KNEE_ROOM[0]) * aside;
        self.room.knee.get_or_insert(room);
        let push = 2.0 * push_back(room, &mut self.room.knee, dt);
        let [gentle, urgent] = FASTEST_RETREAT;
        let fastest = gentle + (urgent - gentle) * (-room / 0.15).smooth_step();
        // A foot that has only just lifted is not snatched away.
        let fastest = fastest.min(2.0 + 2.5 * speed + 150.0 * self.elapsed);
        self.corrections.offset.value += wall.normal * push.at_most(fastest * dt);
    }

    /// The foot pivots on its ball, since that is where its corrections are measured.
    #[inline]
    fn pivot(&mut self, side: f32, dt: f32) {
        let yaw = &mut self.corrections.yaw.value;
        for ((before, most), way) in self.room.yaw.iter_mut().zip(MOST_YAW).zip([side, -side]) {
            *yaw -= way * push_back(most - *yaw * way, before, dt);
        }
    }

    #[inline]
    fn tether(&mut self, &Leash { is_under_trunk, spinning, dt, .. }: &Leash) {
        let most = MOST_OFFSET[usize::from(is_under_trunk)];
        let most = most + (MOST_OFFSET_IN_A_SPIN - most) * spinning;
        let offset = &mut self.corrections.offset.value;
        let distance = offset.length();
        // A barrier or a cut in the animation may have left it past this bound, and then it comes back gradually.
        self.room.offset.get_or_insert(most - distance);
        let push = push_back(most - distance, &mut self.room.offset, dt);
        *offset = capped(*offset, (distance - push).within(0.0, MOST_OFFSET[0]));
    }

    /// A foot in the air is not left far behind a body that runs off, since it could not stand there.
    #[inline]
    fn stay_in_reach(&mut self, &Leash { pose, length, dt, .. }: &Leash) {
        let (own, offset) = (level(pose.ankle() - pose.hip), &mut self.corrections.offset.value);
        let (out, most) = (own + *offset, (MOST_OUT[0] * length).max(own.length() + MOST_OUT[1]));

        let most = most + LIFT_OFF[0] * (1.0 - (self.elapsed / LIFT_OFF[1]).smooth_step());
        let held_back = self.room.held_back.dot(out.unit());
        self.room.reach = self.room.reach.map(|it| it + held_back).or(Some(most - out.length()));
        let push = push_back(most - out.length(), &mut self.room.reach, dt);
        *offset -= out.unit() * push;
    }

    #[inline]
    fn slide(&mut self, leash: &Leash) {
        let &Leash { leg, pose, dt, .. } = leash;
        let ankle = self.ball.y + pose.ankle().y + self.corrections.heel.value * self.sole.length();
        let raised = ((0.8 - (leash.hip.y - ankle)) / 0.25).smooth_step();
        let running = (leash.speed - 2.0).smooth_step();
        let [most, across] =
            [MOST_INWARD, MOST_ACROSS].map(|[walk, run]| walk + (run - walk) * running);
        // A foot that is far behind or ahead of its hip is clear of the other leg.
        let along = level(pose.toe + self.corrections.offset.value - pose.hip).across(leash.left);
        let clear = ramp(along.length() - 0.4, 0.2);
        let most = match leg.is_erect {
            true => most - (most - leash.radius - across).at_least(0.0) * raised + clear,
            false if leash.is_under_trunk => MOST_INWARD_UNDER_A_TRUNK,
            false => MOST_INWARD[1],
        };
        let (room, offset) = (&mut self.room, &mut self.corrections.offset.value);
        let outward = leash.left * leg.side;
        room.inward = room.inward.map(|it| it - room.held_back.dot(outward));
        let out = (pose.toe + *offset - pose.hip).dot(outward)
            - (pose.toe - pose.hip).dot(outward).at_most(0.0);
        // The bound follows the last frame's foot, so it may still move as a game is paused.
        *offset += outward * push_back(most + out, &mut room.inward, dt.at_least(4e-3));
    }

    /// A leg that is too short even with its heel up drags its foot, unless the foot is right under it.
    #[inline]
    fn drag(&mut self, &Leash { leg, pose, hip, length, speed, hip_speed, lift, dt, .. }: &Leash) {
        /// A foot that is going to lift within so many seconds is peeled off the ground instead.
        const PEELING: f32 = 0.057;
        /// That raises it by no more than this, and at no more than this many legs a second.
        const MOST_PEEL: f32 = 0.05;
        const FASTEST_PEEL: f32 = 2.0;
        /// A foot is dragged as its leg will need in so many seconds.
        const ANTICIPATION: f32 = 0.024;
        /// The tangent of the angle from straight down at which a biped's leg sprawls.
        const MOST_SPRAWL: f32 = 1.4;
        let moved = level(pose.toe + self.corrections.offset.value - self.ball);
        let line = hip - self.placed(&self.shape(pose)).0 - moved;
        let (distance, across) = (line.length(), level(line).length());
        let mut over = distance - (0.988 * length).max((pose.hip - pose.ankle()).length() + 0.003);
        // A hip cannot hold its leg far out to the side, or a runner's far behind, so a foot that is left on a high stair
        // there is dragged off it.
        let behind = 0.8 * (speed - 2.0).smooth_step();
        let sprawl = |line: Vector| line.x.abs().max(behind * line.z) - MOST_SPRAWL * line.y;
        let excess = sprawl(line) - sprawl(pose.hip - pose.ankle()).at_least(0.1);
        if leg.is_erect && excess > 0.0 {
            over = over.max(0.6 * excess);
        }
        if lift < PEELING {
            let height = &mut self.corrections.lift.value;
            let rise = over.min(MOST_PEEL - *height).within(0.0, FASTEST_PEEL * dt);
            (*height, over) = (*height + rise, over - rise);
        }
        if dt > 1e-4 {
            let last = self.room.overreach.replace(over).unwrap_or(over);
            let growth = (over - last) / dt + self.room.drag * across / distance.at_least(0.1);
            // Only a foot that is far from its place sets off before it has to, if it is to stay down or is off the ground.
            let is_off = self.corrections.lift.value + self.shortfall.y > 0.02;
            let astray = (self.corrections.offset.value.length() / 0.3 - 1.0).smooth_step();
            over +=
                ANTICIPATION * growth.within(-5.0, 5.0 * astray * f32::from(lift > 0.1 || is_off));
        }
        let way = (over * distance / across.at_least(0.1)).at_most(across - 0.3).at_least(0.0);
        // It gathers speed gradually, since a foot that is snatched away is worse than one that hovers briefly.
        self.room.drag =
            (way / (dt + 0.019)).at_most(self.room.drag + (30.0 + 25.0 * hip_speed) * dt);
        self.corrections.offset.value += level(line).unit() * (self.room.drag * dt);
        if let Some(plan) = self.plan.as_mut().filter(|it| self.room.drag > 0.2 && !it.is_planar) {
            // Its swing no longer starts where that was planned.
            plan.is_stale = true;
        }
    }
}

/// How far the first foot is to one side of the second, where they are nearest. Each is given by its toe and the vector
/// from its ankle to that, and `outward` points to the first one's side.
#[inline]
pub(in crate::feet) fn gap_between([one, other]: [[Vector; 2]; 2], outward: Vector) -> f32 {
    let inner_edge = |[toe, foot]: [Vector; 2], outward: Vector| {
        toe.dot(outward) - foot.dot(outward).at_least(0.0)
    };
    inner_edge(one, outward) + inner_edge(other, -outward)
}

/// Keeps a left foot on the left of a right one, by as much as the animation does or a little more than a foot's width.
/// A swinging foot gives way to a planted one. `meant` are the poses whose gap is to be kept.
#[inline]
pub(in crate::feet) fn keep_apart(
    feet: [&mut Foot; 2],
    (poses, meant): ([&FootPose; 2], [&FootPose; 2]),
    (left, width): (Vector, f32),
    mut keep_inside: impl FnMut(usize, &mut Foot),
    dt: f32,
) {
    let gap = |feet: [[Vector; 2]; 2]| gap_between(feet, left);
    let ours = [0, 1].map(|it| {
        let corrections = &feet[it].corrections;
        [
            poses[it].toe + corrections.offset.value,
            Yaw::new(corrections.yaw.value).rotate(poses[it].foot),
        ]
    });
    let own = gap(meant.map(|it| [it.toe, it.foot]));
    // The animation's feet may pass close by at different heights, which corrected ones cannot be trusted to do.
    let strayed = (feet[0].corrections.offset.value - feet[1].corrections.offset.value).length();
    // Feet that are a stride apart may come into line, or past it.
    let apart = level(ours[0][0] - ours[1][0]).across(left).length();
    let least = (own + 0.5 * ramp(strayed - 0.075, 0.1)).at_most(width + 0.035)
        - 0.35 * ramp(apart - 0.3, 0.2);
    // Two planted feet are only kept from twisting the legs round each other, or if they are side by side, from
    // pivoting their heels together.
    let are_planted = feet.iter().all(|it| it.phase == Phase::Stance);
    let slack = if are_planted { 0.03 + 0.09 * (apart / 0.25).smooth_step() } else { 0.0 };
    let held_back = feet[0].room.held_back - feet[1].room.held_back;
    let room = gap(ours) - least;
    let mut before = feet[0].room.partner.map(|it| it + slack - held_back.dot(left));
    let push = push_back(room + slack, &mut before, dt);
    feet[0].room.partner = before.map(|it| it - slack);
    let share = match [0, 1].map(|it| feet[it].phase == Phase::Stance) {
        [true, false] => 0.0,
        [false, true] => 1.0,
        _ => 0.5,
    };
    // Whatever a barrier keeps one foot from giving, the other has to give.
    let mut owed = push;
    for (index, share) in if share < 0.5 { [(1, 1.0), (0, 1.0)] } else { [(0, share), (1, 1.0)] } {
        let (outward, before) =
            (if index == 0 { left } else { -left }, feet[index].corrections.offset.value);
        feet[index].corrections.offset.value += outward * (owed.at_least(0.0) * share);
        keep_inside(index, feet[index]);
        owed -= (feet[index].corrections.offset.value - before).dot(outward);
    }
}

/// Keeps a foot behind the next one on its side, whose place is `ahead` of its own. A foot that is down does not give way.
#[inline]
pub(in crate::feet) fn keep_behind(
    feet: [&mut Foot; 2],
    poses: [&FootPose; 2],
    (ahead, width): (Vector, f32),
    dt: f32,
) {
    let [own, next] = [0, 1].map(|it| poses[it].toe + feet[it].corrections.offset.value);
    let room = (next - own).dot(ahead.unit()) - (width + 0.035).at_most(0.5 * ahead.length());
    let is_up = [0, 1].map(|it| f32::from(feet[it].phase != Phase::Stance));
    if is_up == [0.0; 2] {
        return feet[0].room.ahead = Some(room);
    }
    let push =
        ahead.unit() * (push_back(room, &mut feet[0].room.ahead, dt) / (is_up[0] + is_up[1]));
    feet[0].corrections.offset.value -= push * is_up[0];
    feet[1].corrections.offset.value += push * is_up[1];
}
