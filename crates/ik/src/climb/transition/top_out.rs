//! Getting over a lip and standing on top, which climbers call a mantle. Lengths are in legs unless they say otherwise.

use super::Script;
use crate::{
    climb::{
        X, Y, Z, about,
        carriage::Shift,
        grip::{Grip, On, RELIEF},
        mover::Mover,
        physique::Physique,
        posture::Posture,
        route::Context,
        site::Site,
        upright,
    },
    math::Lane,
    whole_body::{Rotation, Vector},
};

/// A top is in reach if it is at most so many arms above the higher hand, or below it.
const HIGHEST: f64 = 0.6;
const LOWEST: f64 = 0.7;
/// How far in from the lip the palms go, the first foot lands, and the body stands.
const PALMS: f64 = 0.06;
const FIRST_FOOT: f64 = 0.1;
const STANDING: f64 = 0.42;
/// A hand or a foot that is so far in from the lip, and below it, is under an overhang.
const UNDER: f64 = 0.2;
/// So is one on rock whose normal points up by less than this.
const UNDERSIDE: f64 = -0.5;
/// The body needs this much room to either side of its middle, and this much over its head joint.
const ELBOW_ROOM: f64 = 0.35;
const HEADROOM: f64 = 0.3;

/// A posture of the pull and the press, while the hands are on the lip.
struct Key {
    /// How far the shoulders are out from the lip, and how many arms above it.
    out: f64,
    high: f64,
    /// The radians by which the pelvis and the chest bend forward.
    bend: [f64; 2],
    /// How far under its hip a foot presses on the rock.
    foot: f64,
}

/// The feet walk up, the hands go to the lip, and the feet walk on as the arms press.
const FIRST_STEP: Key = Key { out: 0.33, high: -0.75, bend: [0.0, 0.0], foot: 0.55 };
const SECOND_STEP: Key = Key { out: 0.3, high: -0.4, bend: [0.0, 0.05], foot: 0.55 };
const FIRST_PALM: Key = Key { out: 0.28, high: -0.25, bend: [0.0, 0.1], foot: 0.0 };
const SECOND_PALM: Key = Key { out: 0.25, high: -0.1, bend: [0.05, 0.15], foot: 0.0 };
const PULL: Key = Key { out: 0.17, high: 0.35, bend: [0.1, 0.35], foot: 0.55 };
const PRESS: Key = Key { out: -0.04, high: 0.88, bend: [0.25, 0.8], foot: 0.5 };
/// The first foot steps up beside the hand that stays. The trunk leans over that hand by so many radians, which lifts the hip.
const HIGH_STEP: Key = Key { out: -0.1, high: 1.1, bend: [0.25, 1.0], foot: 0.0 };
const LEAN: f64 = 0.35;

/// The edge of a top, in front of a body.
struct Lip {
    point: Vector,
    /// The frame of a body that stands upright and faces it.
    frame: Rotation,
    /// In model units.
    arm: f64,
    leg: f64,
    /// From the root up to the shoulders.
    back: f64,
}

impl Lip {
    /// Finds the lip of a top that two `hands` can reach, which is level and has room to stand. The second is the higher.
    fn find(
        site: &mut Site,
        physique: &Physique,
        hands: [Vector; 2],
        (frame, [arm, leg]): (Rotation, [f64; 2]),
    ) -> Option<Self> {
        let [left, up, ahead] = frame.axes();
        let start = hands[1] + left * (0.5 * (hands[0] - hands[1]).dot(left));
        let above = start + up * (HIGHEST * arm + 0.2 * leg);
        let (outside, inside) =
            (above - ahead * (0.3 * leg), above + ahead * (RELIEF * site.unit + STANDING * leg));
        let top = site
            .probe(inside, up * -((HIGHEST + LOWEST) * arm + 0.2 * leg))
            .filter(|it| site.is_level(it.normal))?;
        let (rise, head) =
            ((top.point - start).dot(up), physique.head.y * site.unit + (1.05 + HEADROOM) * leg);
        // The first ray starts from a hand, which is known to be in the open.
        let aside = [-1.0, 0.0, 1.0].map(|it| {
            (outside + left * (it * ELBOW_ROOM * leg), inside + ahead * (0.3 * leg) - outside)
        });
        let rays = [(hands[1], outside - hands[1]), (top.point + up * (0.05 * leg), up * head)];
        let is_clear =
            rays.into_iter().chain(aside).all(|(from, way)| site.probe(from, way).is_none());
        (is_clear && rise < HIGHEST * arm).then_some(())?;
        let point = site
            .nearest(start + up * (rise.min(0.5 * rise) + 0.15 * leg) - ahead * (0.15 * leg), leg)?
            .point;
        let back = physique.limbs.iter().find(|it| it.is_hand)?.root.y * site.unit;
        Some(Self { point: point + left * (start - point).dot(left), frame, arm, leg, back })
    }

    fn offset(&self, [out, high, left]: [f64; 3]) -> Vector {
        self.frame.rotate(X * left + Y * high - Z * out) * self.leg
    }

    fn place(&self, offset: [f64; 3]) -> Vector {
        self.point + self.offset(offset)
    }

    /// How far a point is in from it.
    fn depth(&self, point: Vector) -> f64 {
        self.frame.unrotate(point - self.point).z / self.leg
    }

    fn is_above(&self, point: Vector) -> bool {
        self.frame.unrotate(point - self.point).y < 0.0
    }

    /// The level ground so far in from it.
    fn top(&self, site: &mut Site, inward: f64) -> Option<Vector> {
        let hit = site.probe(self.place([-inward, 0.6, 0.0]), self.offset([0.0, -1.2, 0.0]));
        hit.filter(|it| site.is_level(it.normal)).map(|it| it.point)
    }

    /// A key's posture. On a low wall the root goes no lower than the `least`.
    fn posture(&self, key: &Key, least: Vector) -> Posture {
        let (posture, up) =
            (Posture::rigid(self.point, self.frame, 0.0).bent(key.bend), self.frame.rotate(Y));
        let spine = posture.trunk[0].nlerp(posture.trunk[1], 0.6).rotate(Y) * self.back;
        let root = self.place([key.out, key.high * self.arm / self.leg, 0.0]) - spine;
        Posture { root: root + up * (least - root).dot(up).at_least(0.0), ..posture }
    }
}

/// Adds the steps from a body's planned stance over the lip, if there is a top in reach to stand on. It gives where the
/// body will stand.
pub(in crate::climb) fn top_out(body: &mut Mover, context: &mut Context) -> Option<Shift> {
    let mut script = Script { body, context };
    let (hands, feet) = (script.pair(true)?, script.pair(false)?);
    let (physique, site, moves) =
        (script.context.physique, &mut *script.context.site, &script.body.moves);
    // A hand that is still under the lip has to climb out first.
    let is_out = |it: &Grip| it.is_held() && it.normal.dot(site.up) > UNDERSIDE;
    let [lower, higher] =
        hands.map(|it| moves.planned().nth(it).filter(is_out).map(|it| it.position));
    let lengths = [hands[0], feet[0]].map(|it| physique.limbs[it].reach * site.unit);
    let lip = Lip::find(
        site,
        physique,
        [lower?, higher?],
        (upright(moves.last().frame, site.up), lengths),
    )?;
    let is_under = |it: Vector| lip.depth(it) > UNDER && lip.is_above(it);
    if is_under(lower?) || is_under(higher?) {
        return None;
    }
    let root = Posture::on(physique, site, moves.planned(), (moves.last().frame, 1.0))?.root;
    let [left_palm, right_palm] = hands.map(|hand| {
        let width = physique.limbs[hand].ease.x * site.unit / lip.leg;
        let rock = site.nearest(lip.place([-PALMS, 0.15, width]), 0.5 * lip.leg)?;
        Some(Grip { on: On::Floor, ..Grip::on_rock(rock, site) })
    });
    let (palms, tops) =
        ([left_palm?, right_palm?], [lip.top(site, FIRST_FOOT)?, lip.top(site, STANDING)?]);
    script.press(&lip, (hands, palms), feet, root);
    Some(script.rise(&lip, hands, feet, tops))
}

impl Script<'_, '_, '_> {
    /// Brings the body from its `root` up onto straight arms.
    fn press(
        &mut self,
        lip: &Lip,
        (hands, palms): ([usize; 2], [Grip; 2]),
        feet: [usize; 2],
        root: Vector,
    ) {
        let (physique, unit) = (self.context.physique, self.context.site.unit);
        let smear = |script: &mut Self, foot: usize, key: &Key| {
            let (site, limb, posture) =
                (&mut *script.context.site, &physique.limbs[foot], lip.posture(key, root));
            let hip = (posture.root - lip.point).dot(site.up) + limb.root.y * unit;
            let place = lip.place([0.2, hip / lip.leg - key.foot, limb.ease.x * unit / lip.leg]);
            let free = Grip::hanging(posture.root, lip.frame.rotate(-Z), site);
            // Under a thin ledge the foot hangs, since it would have to fold its leg shut to get to the rock.
            let rock = site.nearest(place, 0.6 * lip.leg);
            let rock = rock.filter(|it| {
                (it.point - place).dot(site.up) < 0.2 * lip.leg
                    && lip.depth(it.point) < UNDER
                    && it.normal.dot(site.up) > UNDERSIDE
            });
            let to = rock.map_or(free, |it| Grip::on_rock(it, site));
            let from = script.body.moves.planned().nth(foot).unwrap_or(free);
            // On a low wall the body is high enough already.
            let is_needless = (posture.root - root).dot(lip.frame.rotate(Y)) < 1e-6 * lip.leg
                && (from.on == On::Floor || lip.depth(from.position) < UNDER);
            if !is_needless {
                script.add(foot, to, Some(posture), 1.1);
            }
        };
        smear(self, feet[0], &FIRST_STEP);
        smear(self, feet[1], &SECOND_STEP);
        // With a speed, each palm goes together with a foot.
        let joins = self.context.pace.speed.is_some();
        for (nth, key, share) in [(0, &FIRST_PALM, 1.2), (1, &SECOND_PALM, 0.9)] {
            // A hand that is under a thin ledge comes out round it, or its fingers would hook on the underside.
            let from = self.body.moves.planned().nth(hands[nth]).unwrap_or(palms[nth]).position;
            let under =
                (lip.depth(from) + RELIEF).within(0.0, UNDER) * f64::from(lip.is_above(from));
            let step = self.add(hands[nth], palms[nth], Some(lip.posture(key, root)), share);
            step.detour += lip.offset([under, 0.0, 0.0]);
            step.joins = joins && nth == 0;
        }
        smear(self, feet[0], &PULL);
        smear(self, feet[1], &PRESS);
    }

    /// One foot comes up in the place of a hand, and the body rocks over onto it and rises. `tops` are the ground under the
    /// first foot, and where it will stand.
    fn rise(&mut self, lip: &Lip, hands: [usize; 2], feet: [usize; 2], tops: [Vector; 2]) -> Shift {
        let (limbs, unit) = (&self.context.physique.limbs, self.context.site.unit);
        let side = limbs[feet[0]].side;
        let hands = if limbs[hands[0]].side == side { hands } else { [hands[1], hands[0]] };
        let width = limbs[feet[1]].ease.x * unit / lip.leg;
        let [near, shift] = [tops[0] + lip.offset([0.0, 0.0, 0.12 * side]), tops[1]]
            .map(|it| self.standing_on(it, lip.frame));
        let crouch = |out: f64, high: f64, left: f64, bend| {
            Some(Posture::rigid(lip.place([out, high, left * side]), lip.frame, 0.0).bent(bend))
        };
        let [first, second, last] = [(0, near), (1, shift), (0, shift)]
            .map(|(foot, shift)| self.foothold(feet[foot], shift));
        // A foot that is held by its toes has farther to go round the lip.
        let toes = (first.position - tops[0]).dot(lip.frame.rotate(Z)).at_least(0.0) / lip.leg;
        let mut add =
            |limb: usize, to: Grip, posture, share: f64, detour: [f64; 3], joins: bool| {
                let step = self.add(limb, to, posture, share);
                (step.detour, step.arc, step.joins) = (lip.offset(detour), Vector::zero(), joins);
                // The body leads the first foot, since a hip does not bend far enough to do otherwise.
                step.shift = 0.25 * step.seconds * f64::from(limb == feet[0]);
            };
        let free = Grip { normal: lip.frame.rotate(Y), ..Grip::default() };
        let lean = about(lip.frame.rotate(Z), side * LEAN);
        let mut high_step = lip.posture(&HIGH_STEP, lip.place([0.0, 0.4, 0.0]));
        high_step.trunk = high_step.trunk.map(|it| lean * it);
        add(
            feet[0],
            first,
            Some(high_step),
            2.0,
            [0.28 + 0.5 * toes, 0.2 + 0.6 * toes, 0.18 * side],
            false,
        );
        add(hands[0], free, Some(high_step), 2.0, [0.0; 3], true);
        let behind = Grip {
            on: On::Rock,
            position: lip.place([0.3, 0.14, width]),
            normal: lip.frame.rotate(-Z),
            ..free
        };
        let rocked = crouch(0.0, 0.8, 0.1, [0.3, 0.8]);
        add(hands[1], free, rocked, 1.6, [0.0; 3], false);
        add(feet[1], behind, rocked, 1.6, [0.12, 0.0, 0.0], true);
        add(feet[1], second, crouch(-0.13, 0.97, 0.05, [0.2, 0.6]), 1.1, [0.0, 0.08, 0.0], false);
        self.stand(shift, 1.3);
        let standing = self.body.moves.last().posture;
        self.add(feet[0], last, standing, 1.2).joins = true;
        shift
    }
}
