//! A rotation in six bytes: the three smallest of its four numbers in 15 bits each, and which is left out.

use std::f32::consts::FRAC_1_SQRT_2;

use ik::nalgebra::Vector4;

/// The level of 0, which is exact. None of the three is larger than the root of a half.
const MIDDLE: f32 = 16383.0;

pub(super) fn pack(rotation: Vector4<f32>) -> [u16; 3] {
    let largest = rotation.iamax();
    let scale = (MIDDLE / FRAC_1_SQRT_2).copysign(rotation[largest]);
    [0, 1, 2].map(|place| {
        let level = (rotation[(largest + 1 + place) % 4] * scale + MIDDLE).round() as u16;
        level << 1 | (largest >> place & 1) as u16
    })
}

#[inline]
pub(super) fn unpack(packed: [u16; 3]) -> Vector4<f32> {
    let [a, b, c] = packed.map(|it| (f32::from(it >> 1) - MIDDLE) * (FRAC_1_SQRT_2 / MIDDLE));
    let largest = (1.0 - a * a - b * b - c * c).max(0.0).sqrt();
    match packed[0] & 1 | (packed[1] & 1) << 1 {
        0 => Vector4::new(largest, a, b, c),
        1 => Vector4::new(c, largest, a, b),
        2 => Vector4::new(b, c, largest, a),
        _ => Vector4::new(a, b, c, largest),
    }
}
