//! Gathers the links, the joints, the shapes and the materials of a `<robot>`, and nothing else in it.

use std::collections::HashMap;

use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};

/// A link, a joint, a shape or a material.
pub(super) struct Element {
    pub line: usize,
    /// Its own attributes as "name", and its children's as "origin xyz". A child alone is "<origin>".
    pub values: HashMap<String, String>,
}

#[derive(Default)]
pub(super) struct Robot {
    pub version: Option<String>,
    pub links: Vec<Element>,
    pub joints: Vec<Element>,
    /// Each `<visual>` and `<collision>`, with the index of its link. It has the values of all that is inside it.
    pub shapes: Vec<(usize, Element)>,
    pub materials: Vec<Element>,
}

fn attributes(
    tag: &BytesStart<'_>,
    prefix: &str,
    into: &mut HashMap<String, String>,
) -> Result<(), quick_xml::Error> {
    // The check for repeats is quadratic, and the first of them counts anyway.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        let key =
            format!("{prefix}{}", String::from_utf8_lossy(attribute.key.as_ref()).to_lowercase());
        into.entry(key)
            .or_insert(attribute.normalized_value(XmlVersion::Implicit1_0)?.trim().into());
    }
    Ok(())
}

pub(super) fn read(text: &str) -> Result<Robot, String> {
    let (mut reader, mut robot) = (Reader::from_str(text), Robot::default());
    reader.config_mut().expand_empty_elements = true;
    let (mut depth, mut line, mut counted, mut inside) =
        (0_usize, 1, 0, [const { String::new() }; 2]);
    loop {
        let start = (reader.buffer_position() as usize).clamp(counted, text.len());
        let ends_line = |&at: &usize| {
            matches!(text.as_bytes()[at..], [b'\n', ..] | [b'\r'])
                || matches!(text.as_bytes()[at..], [b'\r', next, ..] if next != b'\n')
        };
        (line, counted) = (line + (counted..start).filter(ends_line).count(), start);
        let not_xml =
            |error: quick_xml::Error| format!("line {line}: this is not valid XML: {error}");
        match reader.read_event().map_err(not_xml)? {
            Event::Start(tag) => {
                depth += 1;
                let (name, mut values) =
                    (String::from_utf8_lossy(tag.name().as_ref()).to_lowercase(), HashMap::new());
                match (depth, name.as_str(), robot.joints.last_mut()) {
                    (..=3, name, _) if name.starts_with("xacro:") => {
                        return Err(format!(
                            "line {line}: this is xacro, not plain URDF: run `xacro` on it first"
                        ));
                    }
                    (1, "robot", _) => {
                        attributes(&tag, "", &mut values).map_err(not_xml)?;
                        robot.version = values.remove("version");
                    }
                    (1, ..) => return Err(format!("line {line}: expected <robot>, not <{name}>")),
                    (2, "link" | "joint", _) => {
                        attributes(&tag, "", &mut values).map_err(not_xml)?;
                        if name == "link" { &mut robot.links } else { &mut robot.joints }
                            .push(Element { line, values });
                    }
                    // As in urdfdom, the first of two alike counts.
                    (3, _, Some(joint))
                        if inside[0] == "joint"
                            && !joint.values.contains_key(&format!("<{name}>")) =>
                    {
                        attributes(&tag, &format!("{name} "), &mut joint.values)
                            .map_err(not_xml)?;
                        joint.values.insert(format!("<{name}>"), String::new());
                    }
                    // What is wrong with a shape or a material costs only that.
                    (2, "material", _) => {
                        _ = attributes(&tag, "", &mut values);
                        robot.materials.push(Element { line, values });
                    }
                    (3, "color", _)
                        if inside[0] == "material"
                            && let Some(material) = robot.materials.last_mut() =>
                    {
                        _ = attributes(&tag, "color ", &mut material.values);
                    }
                    (3, "visual" | "collision", _) if inside[0] == "link" => {
                        values.insert(format!("<{name}>"), String::new());
                        robot.shapes.push((robot.links.len() - 1, Element { line, values }));
                    }
                    (4..=5, ..)
                        if inside[0] == "link"
                            && matches!(&*inside[1], "visual" | "collision")
                            && let Some((_, shape)) = robot.shapes.last_mut() =>
                    {
                        _ = attributes(&tag, &format!("{name} "), &mut shape.values);
                    }
                    _ => {}
                }
                if let 2..=3 = depth {
                    inside[depth - 2] = name;
                }
            }
            Event::End(_) if depth == 1 => return Ok(robot),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth == 0 => return Err("there is no <robot> element".into()),
            Event::Eof => {
                return Err(format!("line {line}: the file is cut short: </robot> is missing"));
            }
            _ => {}
        }
    }
}

impl Element {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    pub fn fault<V>(&self, why: impl std::fmt::Display) -> Result<V, String> {
        Err(match self.get("name") {
            Some(name) => format!("line {}: {name:?} {why}", self.line),
            None => format!("line {}: this element {why}", self.line),
        })
    }

    pub fn text(&self, key: &str) -> Result<&str, String> {
        match self.get(key).filter(|it| !it.is_empty()) {
            Some(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                self.fault("has a name that is not UTF-8: save the file as UTF-8")
            }
            Some(text) => Ok(text),
            None => self.fault(format!("has no `{key}`")),
        }
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, String> {
        let Some(text) = self.get(key) else { return Ok(None) };
        let number = |word: &str| word.parse().ok().filter(|it: &f64| !it.is_nan());
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
        match numbers.and_then(|numbers| numbers.try_into().ok()) {
            Some(numbers) => Ok(Some(numbers)),
            None if text.contains("${") => {
                self.fault(format!("has xacro in `{key}`: run `xacro` on the file first"))
            }
            None => self.fault(format!(
                "has {text:?} for `{key}`, which should be {}",
                if N == 1 { "a number".into() } else { format!("{N} numbers") }
            )),
        }
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, String> {
        Ok(self.numbers(key)?.map(|[number]| number))
    }
}
