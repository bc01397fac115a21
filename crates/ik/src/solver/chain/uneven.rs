//! Forward kinematics for a chain with uneven scale inside it.
//!
//! Such a chain's bones change length as it bends. The solvers still step as if it were rigid, and
//! after each step its offsets are measured again here, so that every distance is a true one.

use super::Chain;
use crate::math::{Real, Vec3};

impl<T: Real> Chain<T> {
    /// Corrects the links' positions and offsets. Their rotations must be up to date.
    #[cold]
    pub(super) fn place_exactly(&mut self) {
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let above = if index == 0 { Vec3::axes() } else { self.axes[link.parent] };
            if index > 0 {
                let (parent, at) = (self.current[link.parent], &mut self.current[index]);
                let bone = combine(above, at.translation);
                at.offset = parent.chain_rotation.unrotate(bone);
                at.chain_position = parent.chain_position + bone;
            }
            let rotation = self.local_rotation(index);
            let own = Vec3::axes().map(|axis| rotation.rotate(axis.scaled(link.local_scale)));
            self.axes[index] = own.map(|axis| combine(above, axis));
        }
        for target in &mut self.targets {
            let (axes, frame) = (self.axes[target.link], self.current[target.link].chain_rotation);
            target.point = frame.unrotate(combine(axes, target.offset));
            target.axis = frame.unrotate(combine(axes, target.own_axis)).unit();
        }
    }
}

fn combine<T: Real>([x, y, z]: [Vec3<T>; 3], by: Vec3<T>) -> Vec3<T> {
    x * by.x + y * by.y + z * by.z
}
