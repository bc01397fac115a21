//! Picking, dragging and the camera, driven by bare events.

use approx::assert_abs_diff_eq;
use egui::{Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect, TouchPhase, pos2, vec2};
use ik::nalgebra::{Point3, Vector3};

use super::*;
use crate::{
    document::Document,
    session::{Handle, Making},
    view::{camera::Camera, controls::Controls, framing::Framing, gizmo::Tool, rig_mesh::RigMesh},
};

const PANE: Rect = Rect::from_min_max(pos2(100.0, 50.0), pos2(900.0, 650.0));

struct Hand {
    controls: Controls,
    session: Session,
}

impl Hand {
    /// Looking down -Z at the arm, with 400 points to a unit.
    fn square_on(session: Session) -> Self {
        let camera = Camera {
            focus: Point3::new(0.5, 1.0, 0.0),
            distance: 3.0,
            yaw: 0.0,
            pitch: 0.0,
            z_is_up: false,
        };
        let mut controls = Controls::default();
        controls.camera = camera;
        Self { controls, session }
    }

    fn framed(session: Session) -> Self {
        let mut controls = Controls::default();
        Framing::default().fit(&mut controls, &session, &RigMesh::default(), PANE, None, None);
        Self { controls, session }
    }

    fn send(&mut self, event: Event) {
        self.controls.handle(
            &event,
            &mut self.session,
            |at| PANE.contains(at).then_some(PANE),
            true,
        );
    }

    fn drag_with(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.send(button(from, true));
        (1..=4).for_each(|part| self.send(Event::PointerMoved(from.lerp(to, part as f32 / 4.0))));
        self.send(button(to, false));
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, from, to);
    }

    fn screen(&self, at: Point3<f64>) -> Pos2 {
        self.controls.camera.lens(PANE).project(at).unwrap()
    }

    fn click(&mut self, joint: &str) {
        let at = self.screen(at(&self.session, joint)) + vec2(3.0, -2.0);
        self.drag(at, at);
    }

    fn goal(&self) -> Point3<f64> {
        self.session.picked_goal().unwrap().place()
    }
}

/// Where the arm's goal and pole are on screen, worked out by hand.
const GOAL: Pos2 = pos2(540.0, 270.0);
const POLE: Pos2 = pos2(420.0, 590.0);

#[test]
fn a_dragged_goal_follows_the_pointer_and_the_hand_follows_it() {
    let (_folder, session) = open(ARM);
    let mut hand = Hand::square_on(session);
    hand.drag(GOAL + vec2(5.0, 5.0), GOAL + vec2(-35.0, 125.0));
    assert_eq!(text(&hand.session), ARM.replace("[0.6, 1.2, 0]", "[0.5, 0.9, 0]"));
    assert_abs_diff_eq!(at(&hand.session, "hand"), Point3::new(0.5, 0.9, 0.0), epsilon = 1e-5);
}

#[test]
fn each_drag_is_one_undo() {
    let (_folder, session) = open(ARM);
    let mut hand = Hand::square_on(session);
    hand.drag(GOAL, GOAL + vec2(0.0, 80.0));
    let after_one = text(&hand.session);
    hand.drag(POLE, pos2(420.0, 110.0));
    assert_eq!(hand.session.grip, Some(Handle::Pole));
    assert!(at(&hand.session, "elbow").y > 1.2);

    hand.session.change(Document::undo);
    assert_eq!(text(&hand.session), after_one);
    assert!(at(&hand.session, "elbow").y < 0.8);
    hand.session.change(Document::undo);
    assert_eq!(text(&hand.session), ARM);
    assert!(!hand.session.document.can_undo() && !hand.session.document.is_edited());
    hand.session.change(Document::redo);
    assert_eq!(text(&hand.session), after_one);
    hand.drag(POLE, POLE + vec2(20.0, 0.0));
    assert!(!hand.session.document.can_redo());
}

#[test]
fn a_click_on_a_goal_changes_nothing() {
    let (_folder, session) = open(ARM);
    let mut hand = Hand::square_on(session);
    hand.drag(POLE, POLE + vec2(2.0, 1.0));
    assert_eq!(hand.session.grip, Some(Handle::Pole));
    assert!(!hand.session.document.can_undo());
}

#[test]
fn an_arrow_of_the_gizmo_moves_along_its_axis_alone() {
    let (_folder, session) = open(ARM);
    let mut hand = Hand::square_on(session);
    hand.drag(GOAL + vec2(45.0, 0.0), GOAL + vec2(85.0, 30.0));
    assert_abs_diff_eq!(hand.goal().x, 0.7, epsilon = 0.005);
    assert_abs_diff_eq!(hand.goal().yz(), [1.2, 0.0].into(), epsilon = 1e-6);
}

#[test]
fn a_ring_of_the_gizmo_turns_the_goal_with_the_pointer() {
    let (_folder, session) = open(&format!("{ARM}rotation = [0.7071, 0, 0, 0.7071]\n"));
    let mut hand = Hand::square_on(session);
    hand.controls.tool = Tool::Rotate;
    // An eighth of a turn anticlockwise, on the ring about Z.
    hand.drag(GOAL + vec2(60.6, -35.0), GOAL + vec2(18.1, -67.6));
    let fingers = hand.session.stage.moment.model[2].direction(Vector3::x());
    assert_abs_diff_eq!(fingers, Vector3::new(1.0, 1.0, 0.0).normalize(), epsilon = 0.01);
}

#[test]
fn paths_attachments_and_directions_are_edited_in_their_own_terms() {
    let post = "joint = [\n{ name = \"post\", translation = [0.6, 1.2, 0], rotation = [0, 0, 1, 1], scale = [2, 2, 2] },";
    for (key, expected) in [
        ("path = [[0, 0.6, 1.2, 0], [1, 0.2, 1, 0]]", "path = [[0, 0.7, 1.2, 0], [1, 0.3, 1, 0]]"),
        ("attach = \"post\"", "position = [0, -0.05, 0]"),
    ] {
        let (_folder, session) =
            open(&ARM.replace("position = [0.6, 1.2, 0]", key).replace("joint = [", post));
        let mut hand = Hand::square_on(session);
        hand.drag(GOAL, GOAL + vec2(40.0, 0.0));
        assert!(text(&hand.session).contains(expected), "{}", text(&hand.session));
        assert_abs_diff_eq!(hand.goal(), Point3::new(0.7, 1.2, 0.0), epsilon = 1e-5);
    }
    let (_folder, session) =
        open(&ARM.replace("pole = [0.3, 0.4, 0]", "pole_direction = [0, -5, 0]"));
    let mut hand = Hand::square_on(session);
    let from = hand.screen(hand.session.picked_goal().unwrap().pole.unwrap().at);
    hand.drag(from, from - vec2(0.0, 260.0));
    assert!(
        text(&hand.session).contains("pole_direction = [0, 5.")
            && at(&hand.session, "elbow").y > 1.2
    );
}

#[test]
fn two_clicks_make_a_chain_in_either_order() {
    for [first, second] in [["hip.L", "foot é"], ["foot é", "hip.L"]] {
        let (_folder, path) = write("leg.gltf", RIG);
        let mut hand = Hand::framed(Session::open(&path).unwrap());
        let knee = at(&hand.session, "knee \"L\"");
        hand.click(first);
        assert!(matches!(hand.session.making, Some(Making::Tip { .. })));
        hand.click(second);
        assert_eq!(hand.session.stage.info.solves[0].chains, [[0, 1, 2]]);
        assert!(hand.session.picked_goal().unwrap().pole.is_some());
        assert_abs_diff_eq!(at(&hand.session, "knee \"L\""), knee, epsilon = 0.01);
    }
}

#[test]
fn a_tip_on_another_branch_becomes_the_root() {
    let (_folder, path) = write("leg.gltf", RIG);
    let mut hand = Hand::framed(Session::open(&path).unwrap());
    hand.click("foot é");
    hand.click("tail");
    assert_eq!(hand.session.making, Some(Making::Tip { root: 3 }));
    assert!(hand.session.notice.unwrap().unwrap_err().contains("tail is not below foot é"));
}

#[test]
fn a_bone_picks_the_joint_that_turns_it_and_empty_space_picks_nothing() {
    let (_folder, session) = open(ARM);
    let mut hand = Hand::square_on(session);
    let middle = hand.screen(at(&hand.session, "shoulder").lerp(&at(&hand.session, "elbow"), 0.7));
    hand.drag(middle, middle);
    assert_eq!(hand.session.joint, Some(0));
    hand.drag(pos2(800.0, 600.0), pos2(800.0, 600.0));
    assert_eq!(hand.session.joint, None);
}

#[test]
fn pan_and_zoom_keep_what_is_under_the_pointer_and_orbit_keeps_the_focus() {
    let (_folder, session) = open(ARM);
    let mut hand = Hand::square_on(session);
    hand.drag_with(PointerButton::Secondary, GOAL, GOAL + vec2(50.0, 20.0));
    hand.send(Event::MouseWheel {
        unit: MouseWheelUnit::Line,
        delta: vec2(0.0, 3.0),
        phase: TouchPhase::Move,
        modifiers: Modifiers::NONE,
    });
    assert!(
        hand.screen(hand.goal()).distance(GOAL + vec2(50.0, 20.0)) < 0.01
            && hand.controls.camera.distance < 2.5
    );

    let before = hand.controls.camera;
    hand.drag(pos2(50.0, 600.0), pos2(200.0, 600.0));
    assert_eq!(hand.controls.camera, before, "that drag began on a panel");
    hand.drag(pos2(800.0, 600.0), pos2(700.0, 600.0));
    assert!(hand.controls.camera.lens(PANE).eye.x > before.focus.x + 1.0);
    assert_eq!((hand.controls.camera.focus, text(&hand.session).as_str()), (before.focus, ARM));
}

#[test]
fn a_rig_fills_the_view_whatever_its_unit_and_place() {
    for (unit, away) in [(1e-4, 0.0), (1.0, 0.0), (1e5, 0.0), (1.0, 1e7)] {
        let (_folder, session) = open(&format!(
            r#"precision = "f64"
            joint = [{{ name = "a", translation = [{away:e}, 0, 0] }}, {{ name = "b", parent = "a", translation = [0, {unit:e}, {unit:e}] }}]"#
        ));
        let hand = Hand::framed(session);
        let shown = Rect::from_two_pos(
            hand.screen(at(&hand.session, "a")),
            hand.screen(at(&hand.session, "b")),
        );
        assert!(
            PANE.contains_rect(shown) && (shown.size() / PANE.size()).max_elem() > 0.8,
            "{unit}: {shown}"
        );
    }
}

#[test]
fn holds_are_dragged_added_and_removed() {
    let (_folder, session) = open(WALL);
    let mut hand = Hand::framed(session);
    let (from, to) = (Point3::new(0.2, 1.6, 0.3), Point3::new(0.35, 1.45, 0.3));
    hand.drag(hand.screen(from), hand.screen(to));
    assert_abs_diff_eq!(at(&hand.session, "hand_l"), to, epsilon = 1e-3);

    let (pos, button) = (hand.screen(Point3::new(-0.6, 1.0, 0.3)), PointerButton::Primary);
    for pressed in [true, false] {
        hand.send(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::COMMAND });
    }
    assert!(
        text(&hand.session).contains("0.3],\n    [-0.6, 1, 0.3],\n]"),
        "{}",
        text(&hand.session)
    );

    hand.session.pick_hold(3);
    hand.session.remove_picked();
    assert_eq!(hand.session.notice, Some(Err("`start` names hold 3".into())));
    hand.session.pick_hold(0);
    hand.session.remove_picked();
    assert!(
        text(&hand.session).contains("start = [0, 1, 2, 3]")
            && !text(&hand.session).contains("1.9")
    );
    assert_abs_diff_eq!(at(&hand.session, "hand_l"), to, epsilon = 1e-3);
}
