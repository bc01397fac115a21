//! Takes over a glTF file whole, with all that it refers to moved into one binary chunk.

use std::path::Path;

use serde_json::{Value, json};

use super::Glb;
use crate::gltf::{
    buffers::Buffers,
    document::{self, Document},
    morphs::Morphs,
    nodes, split,
};

const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

pub(super) fn of(bytes: &[u8], path: &Path) -> Result<Glb, String> {
    let chunks = split(bytes)?;
    let text = chunks.as_ref().map_or(bytes, |glb| &glb.json);
    let (document, json): (Document, Value) = (document::parse(text)?, document::parse(text)?);
    // serde would take a list in place of an object, which the edits below could not.
    let has_objects =
        |list: &str| json[list].as_array().into_iter().flatten().all(Value::is_object);
    if !json.is_object()
        || !["nodes", "buffers", "bufferViews", "images"].into_iter().all(has_objects)
    {
        return Err("this is not valid glTF: a node, buffer or image is not an object".into());
    }
    let buffers = Buffers::new(&document, chunks.as_ref().and_then(|glb| glb.bin.as_deref()), path);
    let (skeleton, joint_of_node) = nodes::skeleton::<f32>(&document)?;
    let mut joints = vec![Default::default(); skeleton.joints().len()];
    for (node, joint) in
        joint_of_node.into_iter().enumerate().filter_map(|(node, joint)| Some((node, joint?)))
    {
        joints[joint] = (node, *skeleton.joints()[joint].rest());
    }
    let Morphs { all, of_node, .. } = Morphs::new(&document, text);
    let morphed =
        of_node.into_iter().map(|(node, own)| (node, own.map(|it| (it, all[it].rest())).collect()));
    let mut glb =
        Glb { json, binary: Vec::new(), joints, morphed: morphed.collect(), warnings: Vec::new() };
    merge_buffers(&mut glb, &document, &buffers)?;
    embed_images(&mut glb, &buffers);
    Ok(glb)
}

fn merge_buffers(glb: &mut Glb, document: &Document, buffers: &Buffers<'_>) -> Result<(), String> {
    let old = std::mem::replace(&mut glb.json["buffers"], json!([{}]));
    let mut places = Vec::new();
    for (index, buffer) in document.buffers.iter().enumerate() {
        places.push(match buffers.buffer(index) {
            Ok(bytes) => (0, glb.append(&bytes[..buffer.byte_length.0 as usize])),
            // meshopt's stand-in for the expanded data has no bytes of its own.
            Err(_) if buffer.uri.is_none() && index > 0 => {
                (glb.push("buffers", old[index].clone()), 0)
            }
            Err(why) => return Err(format!("buffers[{index}]: {why}")),
        });
    }
    for (index, view) in glb
        .json
        .get_mut("bufferViews")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .enumerate()
    {
        for pointer in
            [String::new()].into_iter().chain(MESHOPT.map(|name| format!("/extensions/{name}")))
        {
            let Some(span) = view.pointer_mut(&pointer).filter(|span| span.is_object()) else {
                continue;
            };
            let place =
                span["buffer"].as_u64().and_then(|old| places.get(usize::try_from(old).ok()?));
            let &(buffer, shift) = place.ok_or(format!(
                "bufferViews[{index}] names a buffer that the file does not have"
            ))?;
            span["byteOffset"] =
                span["byteOffset"].as_u64().unwrap_or(0).saturating_add(shift as u64).into();
            span["buffer"] = buffer.into();
        }
    }
    Ok(())
}

fn embed_images(glb: &mut Glb, buffers: &Buffers<'_>) {
    for index in 0..glb.json["images"].as_array().map_or(0, Vec::len) {
        let Some(uri) = glb.json["images"][index]["uri"].as_str() else { continue };
        let loaded = buffers.load(uri).and_then(|bytes| {
            Ok((media_type(&bytes).ok_or("it is not PNG, JPEG, WebP or KTX2")?, bytes))
        });
        match loaded {
            Ok((media_type, bytes)) => {
                let view = glb.view(&bytes);
                let image = &mut glb.json["images"][index];
                (image["bufferView"], image["mimeType"]) = (view.into(), media_type.into());
                image.as_object_mut().map(|image| image.remove("uri"));
            }
            Err(why) => glb.warnings.push(format!("images[{index}] was left as a link: {why}")),
        }
    }
}

pub(super) fn media_type(image: &[u8]) -> Option<&'static str> {
    let signatures: [(&[u8], _); 4] = [
        (b"\x89PNG", "image/png"),
        (b"\xff\xd8", "image/jpeg"),
        (b"RIFF", "image/webp"),
        (b"\xabKTX", "image/ktx2"),
    ];
    signatures
        .into_iter()
        .find(|(start, _)| image.starts_with(start))
        .map(|(_, media_type)| media_type)
}
