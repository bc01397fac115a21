//! A retargeted clip's source, next to the rig.

use std::path::Path;

use ik::nalgebra::Vector3;

use super::at;
use crate::{session::Session, view::beside::Beside};

const WALK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/walk.bvh");

#[test]
fn a_source_keeps_step_with_the_rig_and_stands_to_its_left() {
    let mut session = Session::open(Path::new(WALK)).unwrap();
    let beside = Beside::open(Path::new(WALK), session.document.scene()).unwrap();
    session.set_clip(Some("motion"));
    for frame in [3, 20] {
        session.go_to(frame);
        while !session.stage.show(frame) {}
        let (toe, bones) = (at(&session, "toe_l"), beside.bones(&session, Vector3::x()));
        let size = session.stage.info.size;
        assert!(bones.iter().any(
            |[end, _]| (end.yz() - toe.yz()).norm() < 1e-3 * size && end.x < toe.x - 0.5 * size
        ));
    }
    assert!(
        Beside::open(Path::new("missing.bvh"), session.document.scene())
            .is_err_and(|it| it.contains("missing.bvh"))
    );
}
