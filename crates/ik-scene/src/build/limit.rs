//! One entry of `[limits]`.

use std::ops::RangeInclusive;

use ik::{AxisOrder, Limit, Real};
use toml::Spanned;

use super::{radians, vector};
use crate::{
    error::Problem,
    file::{self, LimitTable, Numbers, Swing},
    names::{Names, choose},
};

const WHOLE_TURN: Numbers<2> = Numbers([-180.0, 180.0]);

const ORDERS: &[(&str, AxisOrder)] = &[
    ("xyz", AxisOrder::Xyz),
    ("xzy", AxisOrder::Xzy),
    ("yxz", AxisOrder::Yxz),
    ("yzx", AxisOrder::Yzx),
    ("zxy", AxisOrder::Zxy),
    ("zyx", AxisOrder::Zyx),
];

pub(super) fn limit<T: Real>(
    joint: &str,
    entry: &Spanned<file::Limit>,
) -> Result<Limit<T>, Problem> {
    let refuse = |why: &str| Err(Problem::at(entry, format!("the limit of {joint:?} {why}")));
    let table = match entry.get_ref() {
        file::Limit::Table(table) => table,
        file::Limit::Word(word) => {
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
    ] {
        if given && !has_kind {
            return refuse(&format!("has `{key}`, which goes only with `{kind}`"));
        }
    }
    match (*hinge, *ball, angles, *slider) {
        (Some(axis), None, None, None) => {
            Ok(Limit::hinge(vector(axis), span(degrees.unwrap_or(WHOLE_TURN))))
        }
        (None, Some(axis), None, None) => {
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
        (None, None, Some(order), None) => {
            let ranges = [x, y, z].map(|range| span(range.unwrap_or(Numbers([0.0; 2]))));
            Ok(Limit::angles(choose("order of angles", order, ORDERS)?, ranges))
        }
        (None, None, None, Some(axis)) => match range {
            Some(Numbers([low, high])) => {
                Ok(Limit::slider(vector(axis), T::of(*low)..=T::of(*high)))
            }
            None => refuse("needs a `range` for its slider"),
        },
        _ => refuse("needs exactly one of `hinge`, `ball`, `angles` and `slider`"),
    }
}

/// Whole turns are taken off, since the library would take a large angle for a mistake of units.
fn span<T: Real>(Numbers([low, high]): Numbers<2>) -> RangeInclusive<T> {
    let turns = 360.0 * (f64::midpoint(low, high) / 360.0).trunc();
    let unbounded = (360.0..f64::INFINITY).contains(&(high - low));
    let [low, high] = if unbounded { WHOLE_TURN.0 } else { [low - turns, high - turns] };
    radians(low)..=radians(high)
}
