//! What each line stands for.

/// What a [`Line`](super::Line) or a [`Face`](super::Face) is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A bone, as a double pyramid with its blunt end at the joint that turns it.
    Bone,
    /// The keel on one side of a bone, which turns as the bone rolls.
    Roll,
    /// A small cross on a joint.
    Joint,
    /// A box around a joint that is on a stop.
    Stop,
    /// A crossed box around a joint that is outside its limit.
    Outside,
    /// A bone of another pose, as one dashed line.
    Ghost,
    /// The arc, the cone or the rail that a joint may move in.
    Limit,
    /// Where the joint is on that arc.
    Needle,
    /// A diamond on a goal that was reached.
    Goal,
    /// A crossed diamond on a goal that was missed, and the dashed line to it.
    Miss,
    /// A pole, and the dashed triangle that it makes with the root and the goal.
    Pole,
    /// The sphere that a tip cannot leave.
    Reach,
    /// The dashed sphere that a tip cannot enter.
    BlindZone,
    /// An orientation's X axis, the longest of the three.
    AxisX,
    /// Its Y axis.
    AxisY,
    /// Its Z axis, the shortest.
    AxisZ,
}

impl Kind {
    /// A colour that reads on a dark background, as sRGB bytes.
    #[doc(alias = "color")]
    pub fn colour(self) -> [u8; 3] {
        match self {
            Self::Bone => [176, 190, 208],
            Self::Roll => [84, 150, 226],
            Self::Joint | Self::Needle => [232, 237, 244],
            Self::Stop => [255, 170, 51],
            Self::Outside | Self::Miss => [255, 99, 97],
            Self::Ghost => [140, 148, 162],
            Self::Limit => [226, 206, 120],
            Self::Goal => [84, 214, 150],
            Self::Pole => [200, 146, 255],
            Self::Reach => [88, 160, 190],
            Self::BlindZone => [214, 118, 140],
            Self::AxisX => [240, 96, 96],
            Self::AxisY => [130, 210, 90],
            Self::AxisZ => [90, 150, 250],
        }
    }
}
