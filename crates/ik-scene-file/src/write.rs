//! Values, as a scene file spells them.

use ik::{AxisOrder, Body, Limb, Limit, Real, Skeleton, nalgebra::Vector3};

/// The words for the order of a limit's three angles.
pub const ORDERS: [(&str, AxisOrder); 6] = [
    ("xyz", AxisOrder::Xyz),
    ("xzy", AxisOrder::Xzy),
    ("yxz", AxisOrder::Yxz),
    ("yzx", AxisOrder::Yzx),
    ("zxy", AxisOrder::Zxy),
    ("zyx", AxisOrder::Zyx),
];

/// A limit of one of this skeleton's joints as a value of the `[limits]` table, to a thousandth of a degree.
///
/// ```
/// use ik::{Joint, Limit, Skeleton, Transform};
///
/// let leg = Skeleton::new([Joint::new("knee", None, Transform::identity())])?;
/// let knee = Limit::hinge([1.0, 0.0, 0.0], 0.0..=150_f32.to_radians());
/// assert_eq!(ik_scene_file::write_limit(&knee, &leg), "{ hinge = [1, 0, 0], degrees = [0, 150] }");
/// # Ok::<(), ik::Error>(())
/// ```
pub fn write_limit<T: Real>(limit: &Limit<T>, skeleton: &Skeleton<T>) -> String {
    limit_with(limit, skeleton, Digits::Few)
}

/// As [`write_limit`], with a choice of digits.
pub fn limit_with<T: Real>(limit: &Limit<T>, skeleton: &Skeleton<T>, digits: Digits) -> String {
    let (vector, degrees) = (|it: Vector3<T>| digits.numbers(&it), |it| digits.degrees(it));
    let span = |radians: [T; 2]| list(radians.map(degrees));
    let single_axis = |axis, range: [T; 2]| match limit.has_angle() {
        true => format!("hinge = {}, degrees = {}", vector(axis), span(range)),
        false => format!("slider = {}, range = {}", vector(axis), digits.numbers(&range)),
    };
    let keys = match *limit {
        Limit::Hinge { axis, range, .. } | Limit::Slider { axis, range, .. } => {
            single_axis(axis, range)
        }
        Limit::Mimic { axis, range, slides, leader, multiplier, offset, .. } => format!(
            "{}, mimic = {}, multiplier = {}, offset = {}",
            single_axis(axis, range),
            write_name(skeleton.joints().get(leader).map_or("", |it| it.name())),
            digits.number(multiplier),
            if slides { digits.number(offset) } else { degrees(offset) }
        ),
        Limit::Planar { normal, .. } => format!("planar = {}", vector(normal)),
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
        Limit::Fixed => return r#""fixed""#.into(),
        Limit::Free => return r#""free""#.into(),
        _ => return r#""unlimited""#.into(),
    };
    format!("{{ {keys} }}")
}

/// Whether a terminal would act on a character, and not just show it: a control character, a line break, or a mark
/// that changes the direction of the text.
pub fn commands_terminal(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that is safe to print, with an escape for each character that [commands a terminal](commands_terminal).
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        if commands_terminal(letter) {
            plain.extend(letter.escape_default())
        } else {
            plain.push(letter)
        }
    }
    plain
}

/// A count with its noun, such as "1 joint" or "2 joints".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A joint's name as a key or a value, whatever is in it.
pub fn write_name(name: &str) -> String {
    // Always on one line, as a key must be, and with nothing that could command a terminal.
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if commands_terminal(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}

/// The `[body]` table that says just what was detected, for someone to correct.
pub fn write_body<T: Real>(body: &Body<T>, skeleton: &Skeleton<T>) -> String {
    let name = |joint: usize| write_name(skeleton.joints()[joint].name());
    let limbs = |key: &str, limbs: &[Limb], [mid, end]: [&str; 2]| {
        let row = |limb: &Limb| {
            let toe = limb.toe().map(|toe| format!(", toe = {}", name(toe))).unwrap_or_default();
            let [root, middle, last] = [limb.root(), limb.mid(), limb.end()].map(name);
            format!("    {{ root = {root}, {mid} = {middle}, {end} = {last}{toe} }},\n")
        };
        match limbs {
            [] => {
                format!("{key} = [] # each as {{ root = \"…\", {mid} = \"…\", {end} = \"…\" }}\n")
            }
            _ => format!("{key} = [\n{}]\n", limbs.iter().map(row).collect::<String>()),
        }
    };
    let [up, forward] = [body.up(), body.forward()]
        .map(|way| Digits::Few.numbers(&way.map(|it| (it.widen() * 1e3).round() / 1e3)));
    let head = body.head().map(|head| format!("head = {}\n", name(head))).unwrap_or_default();
    let legs = limbs("legs", body.legs(), ["knee", "ankle"]);
    let arms = limbs("arms", body.arms(), ["elbow", "wrist"]);
    format!("[body]\nup = {up}\nforward = {forward}\n{head}{legs}{arms}")
}

/// A list of values that are written already.
pub fn list(values: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(values).join(", "))
}

/// How many digits a number is written with.
#[derive(Clone, Copy, PartialEq)]
pub enum Digits {
    /// Those of an `f32`, and thousandths of a degree.
    Few,
    /// The fewest that give the same number back.
    All,
}

impl Digits {
    /// A number as it is.
    pub fn number<T: Real>(self, number: T) -> String {
        let text = match self == Self::All && size_of::<T>() == 8 {
            true => format!("{:?}", number.widen() + 0.0),
            false => format!("{:?}", number.widen() as f32 + 0.0),
        };
        text.trim_end_matches(".0").to_lowercase()
    }

    /// An angle in degrees.
    pub fn degrees<T: Real>(self, radians: T) -> String {
        let exact = radians.widen().to_degrees();
        let rounded = (exact * 1e3).round() / 1e3;
        match self == Self::Few || T::of(rounded.to_radians()) == radians {
            true => self.number(rounded),
            false => self.number(exact),
        }
    }

    /// A list of numbers, such as a vector.
    pub fn numbers<'a, T: Real>(self, numbers: impl IntoIterator<Item = &'a T>) -> String {
        list(numbers.into_iter().map(|&it| self.number(it)))
    }
}
