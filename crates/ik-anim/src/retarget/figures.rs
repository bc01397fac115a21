//! What a retargeter measures of its own result.

/// How good a retargeted clip is, beside its source. Lengths are shares of a leg.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The source's feet and floor.
    pub source: Footing,
    /// The result's.
    pub result: Footing,
    /// The share of the source's contacts that the result has too, counted frame by frame. They are those of feet, knees
    /// and hands with the floor, of hands with the body, and of one hand with the other.
    pub contacts_kept: f64,
    /// If the target has limits, the share of the frames in which a joint is at the end of its range.
    pub at_a_stop: Option<f64>,
    /// If it has top speeds, the share in which one held a joint back.
    pub at_top_speed: Option<f64>,
}

/// How a character stands on the floor through a clip, in shares of its leg.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Footing {
    /// The farthest that a foot slides while the source's is planted. It is measured at the ankle or the toe, whichever
    /// moves less.
    pub slide: f64,
    /// The farthest that a joint or a sole is under the floor.
    pub penetration: f64,
}
