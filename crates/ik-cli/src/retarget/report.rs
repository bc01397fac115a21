//! What `ik retarget` and `ik clean` say of their results.

use std::{
    io::{self, Write},
    path::Path,
};

use ik::Real;
use ik_anim::Figures;
use ik_bake::{Pairing, Retargeted};

use crate::table::{self, counted, number, plain};

pub fn clips<U: Real>(
    made: &[Retargeted<U>],
    names: &[String],
    output: &Path,
    out: &mut impl Write,
) -> io::Result<()> {
    let added = if let [name] = names { format!("{name:?}") } else { counted(names.len(), "clip") };
    writeln!(out, "{}: added {added}\n", plain(&output.to_string_lossy()))?;
    let row = |(made, name): (&Retargeted<U>, &String)| {
        let change = |of: fn(Figures) -> [f64; 2]| {
            let words = |[from, to]: [f64; 2]| format!("{:.2}% → {:.2}%", 100.0 * from, 100.0 * to);
            made.figures.map(of).map(words).unwrap_or_default()
        };
        let share = |of: fn(Figures) -> Option<f64>| {
            made.figures.and_then(of).map(|it| format!("{:.1}%", 100.0 * it)).unwrap_or_default()
        };
        [
            name.clone(),
            number(made.clip.duration().widen()),
            Some(made.clip.morphs().len())
                .filter(|&it| it > 0)
                .map(|it| it.to_string())
                .unwrap_or_default(),
            change(|it| [it.source.slide, it.result.slide]),
            change(|it| [it.source.penetration, it.result.penetration]),
            share(|it| Some(it.contacts_kept)),
            share(|it| it.at_a_stop),
            share(|it| it.at_top_speed),
        ]
    };
    let heading = [
        "clip",
        "seconds",
        "morphs",
        "slide",
        "penetration",
        "contacts kept",
        "time at a limit",
        "at top speed",
    ];
    table::write(out, heading, made.iter().zip(names).map(row))?;
    if made.iter().any(|it| it.figures.is_some()) {
        writeln!(
            out,
            "\nSlide and penetration are the worst in the clip, before → after, as shares of a leg's length."
        )?;
    }
    Ok(())
}

pub fn pairing<T: Real>(pairing: &Pairing<T>, out: &mut impl Write) -> io::Result<()> {
    write!(out, "\nTravel is scaled by {}", number(pairing.scale))?;
    if pairing.arm_spread != 0.0 {
        write!(out, ", and the arms are spread by {:.0}°", pairing.arm_spread.to_degrees())?;
    }
    writeln!(out, ".\n")?;
    let (unpaired, paired): (Vec<_>, Vec<_>) =
        pairing.joints.iter().partition(|it| it.1.is_empty());
    table::write(
        out,
        ["joint", "follows"],
        paired.iter().map(|(joint, from)| [joint.clone(), from.join(" and ")]),
    )?;
    if !unpaired.is_empty() {
        let names: Vec<_> = unpaired.iter().map(|it| &*it.0).collect();
        writeln!(out, "\nThese follow no joint of the source: {}", plain(&names.join(", ")))?;
    }
    Ok(())
}
