//! A player who steers at random over boulders.

use std::f64::consts::{FRAC_PI_4, PI, TAU};

use ik::climb::Heading;
use support::Random;

use crate::{
    boulders::Boulders,
    outing::{DT, Outing},
    rock::person,
};

/// Whether it can still get anywhere after it has stopped on its way at this angle. It first tries to go back.
fn can_go_on(outing: &mut Outing, angle: f64) -> bool {
    let from = outing.pelvis();
    (0..8).map(|it| angle + PI + FRAC_PI_4 * f64::from(it)).any(|angle| {
        outing.climb(Heading::stick(angle.cos(), angle.sin()), 5.0);
        (outing.pelvis() - from).norm() > 0.3
    })
}

fn steer(seed: u64, has_holds: bool, seconds: f64) -> Outing {
    let random = &mut Random::new(seed);
    let rock = Boulders::random(random);
    let mut outing = person(&rock, if has_holds { rock.holds(random, 0.25) } else { Vec::new() });
    outing.start_near();
    outing.climber.set_gets_off(false);
    outing.climb(Heading::stick(0.0, 1.0), 10.0);
    let mut way = 0.0;
    while (outing.frame as f64) * DT < seconds {
        let (angle, from) = (random.between(0.0, TAU), outing.pelvis());
        // It is kept to the part of the tower that has the boulders.
        let up = match from.y {
            ..2.0 => angle.sin().abs(),
            5.8.. => -angle.sin().abs(),
            _ => angle.sin(),
        };
        let rest = outing.climb(Heading::stick(angle.cos(), up), random.between(0.2, 6.0));
        way += (outing.pelvis() - from).norm();
        assert!(
            rest.is_none() || can_go_on(&mut outing, angle),
            "seed {seed} is stuck in frame {}",
            outing.frame
        );
    }
    assert!(way > 0.05 * (seconds - 10.0), "seed {seed} has gone only {way} m");
    outing
}

#[test]
fn a_short_while_on_boulders() {
    for has_holds in [false, true] {
        steer(1, has_holds, 30.0).assert_is_sound(false, has_holds);
    }
}

/// Prints the table of `docs/climbing.md`.
#[test]
#[ignore = "takes minutes unless it is built with --release"]
fn ten_minutes_on_boulders() {
    for (seed, has_holds) in [(41, false), (42, false), (43, true), (44, true)] {
        let outing = steer(seed, has_holds, 600.0);
        println!("holds {has_holds}: {:.4?}", outing.figures);
        outing.assert_is_sound(false, seed);
    }
}
