//! One entry of `[limits]`.

use std::ops::RangeInclusive;

use ik::{Limit, Real};
use ik_scene_file::{
    Names, ORDERS, Problem, choose,
    tables::{self, LimitTable, Numbers, Swing},
};
use toml::Spanned;

use super::{radians, vector};

const WHOLE_TURN: Numbers<2> = Numbers([-180.0, 180.0]);

/// This is in degrees. A mimic's range counts whole turns, so this stands for no stops.
const ENDLESS: Numbers<2> = Numbers([-1e8, 1e8]);

/// The library takes more degrees than these for a mistake of units.
const MOST_DEGREES: f64 = 720.0;

pub(super) fn limit<T: Real>(
    joint: &str,
    entry: &Spanned<tables::Limit>,
    joints: &Names,
) -> Result<Limit<T>, Problem> {
    let refuse = |why: &str| Err(Problem::at(entry, format!("the limit of {joint:?} {why}")));
    let table = match entry.get_ref() {
        tables::Limit::Table(table) => table,
        tables::Limit::Word(word) => {
            let index = Names::new("limit", ["free", "fixed", "unlimited"]).find_at(word, entry)?;
            return Ok([Limit::Free, Limit::Fixed, Limit::Unlimited][index]);
        }
    };
    let LimitTable {
        hinge,
        degrees,
        ball,
        swing,
        toward,
        centre,
        twist,
        angles,
        x,
        y,
        z,
        slider,
        range,
        planar,
        mimic,
        multiplier,
        offset,
    } = &**table;
    for (key, given, kind, has_kind) in [
        ("degrees", degrees.is_some(), "hinge", hinge.is_some()),
        ("swing", swing.is_some(), "ball", ball.is_some()),
        ("toward", toward.is_some(), "ball", ball.is_some()),
        ("centre", centre.is_some(), "ball", ball.is_some()),
        ("twist", twist.is_some(), "ball", ball.is_some()),
        ("x", x.is_some(), "angles", angles.is_some()),
        ("y", y.is_some(), "angles", angles.is_some()),
        ("z", z.is_some(), "angles", angles.is_some()),
        ("range", range.is_some(), "slider", slider.is_some()),
        ("mimic", mimic.is_some(), "hinge` or `slider", hinge.or(*slider).is_some()),
        ("multiplier", multiplier.is_some(), "mimic", mimic.is_some()),
        ("offset", offset.is_some(), "mimic", mimic.is_some()),
    ] {
        if given && !has_kind {
            return refuse(&format!("has `{key}`, which goes only with `{kind}`"));
        }
    }
    let leader = mimic.as_ref().map(|name| joints.find(name)).transpose()?;
    let geared = |limit: Limit<T>| {
        let (multiplier, offset) = (T::of(multiplier.unwrap_or(1.0)), offset.unwrap_or(0.0));
        let offset = if limit.has_angle() { radians(offset) } else { T::of(offset) };
        leader.map_or(limit, |leader| limit.mimicking(leader, multiplier, offset))
    };
    match (*hinge, *ball, angles, *slider, *planar) {
        (Some(axis), None, None, None, None) if leader.is_some() => {
            let Numbers([low, high]) = degrees.unwrap_or(ENDLESS);
            Ok(geared(Limit::hinge(vector(axis), radians(low)..=radians(high))))
        }
        (Some(axis), None, None, None, None) => {
            Ok(Limit::hinge(vector(axis), span(degrees.unwrap_or(WHOLE_TURN))))
        }
        (None, Some(axis), None, None, None) => {
            let twist = span(twist.unwrap_or(WHOLE_TURN));
            let limit = match (swing.unwrap_or(Swing::Round(180.0)), *toward) {
                (Swing::Round(swing), None) => Limit::ball(vector(axis), radians(swing), twist),
                (Swing::Oval(swing), Some(toward)) => {
                    Limit::oval_ball(vector(axis), vector(toward), swing.0.map(radians), twist)
                }
                _ => return refuse("needs both `toward` and two numbers for `swing`, or neither"),
            };
            Ok(limit.centred_on(vector(centre.unwrap_or(axis))))
        }
        (None, None, Some(order), None, None) => {
            let ranges = [x, y, z].map(|range| span(range.unwrap_or(Numbers([0.0; 2]))));
            Ok(Limit::angles(choose("order of angles", order, &ORDERS)?, ranges))
        }
        (None, None, None, Some(axis), None) => match range {
            Some(Numbers([low, high])) => {
                Ok(geared(Limit::slider(vector(axis), T::of(*low)..=T::of(*high))))
            }
            None => refuse("needs a `range` for its slider"),
        },
        (None, None, None, None, Some(normal)) => Ok(Limit::planar(vector(normal))),
        _ => refuse("needs exactly one of `hinge`, `ball`, `angles`, `slider` and `planar`"),
    }
}

/// A range that is too far from zero for the library has whole turns taken off.
fn span<T: Real>(Numbers([low, high]): Numbers<2>) -> RangeInclusive<T> {
    let is_far = low.abs().max(high.abs()) > MOST_DEGREES;
    let turns = if is_far { 360.0 * (f64::midpoint(low, high) / 360.0).trunc() } else { 0.0 };
    let unbounded = is_far && (360.0..f64::INFINITY).contains(&(high - low));
    let [low, high] = if unbounded { WHOLE_TURN.0 } else { [low - turns, high - turns] };
    radians(low)..=radians(high)
}
