//! Values, as a scene file spells them.

use ik::{Limit, Real, nalgebra::Vector3};

/// A limit as a value of the `[limits]` table, to a thousandth of a degree.
///
/// ```
/// let knee = ik::Limit::hinge([1.0, 0.0, 0.0], 0.0..=150_f32.to_radians());
/// assert_eq!(ik_scene::write_limit(&knee), "{ hinge = [1, 0, 0], degrees = [0, 150] }");
/// ```
pub fn write_limit<T: Real>(limit: &Limit<T>) -> String {
    let keys = match *limit {
        Limit::Hinge { axis, range, .. } => {
            format!("hinge = {}, degrees = {}", vector(axis), span(range))
        }
        Limit::Ball { axis, centre, toward, swing, twist, .. } => {
            let centre = if centre == axis {
                String::new()
            } else {
                format!(", centre = {}", vector(centre))
            };
            let swing = match swing[0] == swing[1] {
                true => format!("swing = {}", degrees(swing[0])),
                false => format!("toward = {}, swing = {}", vector(toward), span(swing)),
            };
            format!("ball = {}{centre}, {swing}, twist = {}", vector(axis), span(twist))
        }
        Limit::Angles { order, ranges, .. } => {
            let (order, [x, y, z]) = (format!("{order:?}").to_lowercase(), ranges.map(span));
            format!(r#"angles = "{order}", x = {x}, y = {y}, z = {z}"#)
        }
        Limit::Slider { axis, range, .. } => {
            format!("slider = {}, range = {}", vector(axis), list(range.map(short)))
        }
        Limit::Fixed => return r#""fixed""#.into(),
        Limit::Free => return r#""free""#.into(),
        _ => return r#""unlimited""#.into(),
    };
    format!("{{ {keys} }}")
}

fn list<const N: usize>(numbers: [String; N]) -> String {
    format!("[{}]", numbers.join(", "))
}

/// The fewest digits that give the same `f32`.
fn short<T: Real>(number: T) -> String {
    format!("{:?}", number.widen() as f32 + 0.0).trim_end_matches(".0").into()
}

fn degrees<T: Real>(radians: T) -> String {
    short((radians.widen().to_degrees() * 1e3).round() / 1e3)
}

fn vector<T: Real>(vector: Vector3<T>) -> String {
    list(vector.data.0[0].map(short))
}

fn span<T: Real>(radians: [T; 2]) -> String {
    list(radians.map(degrees))
}
