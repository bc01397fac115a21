//! The parts of a glTF file's JSON that a skeleton and its clips need. The rest is never looked at,
//! so nothing in a mesh or a material can stop a skeleton from loading.

use gltf::json::{Accessor, Node, Skin};
use serde::{Deserialize, de::DeserializeOwned};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF document")]
pub(super) struct Document {
    #[serde(default)]
    pub nodes: Vec<Node>,
    #[serde(default)]
    pub skins: Vec<Skin>,
    #[serde(default)]
    pub animations: Vec<Animation>,
    #[serde(default)]
    pub accessors: Vec<Accessor>,
    #[serde(default)]
    pub buffer_views: Vec<View>,
    #[serde(default)]
    pub buffers: Vec<gltf::json::Buffer>,
}

/// Read by itself first, since the rest of another version's file has another shape.
#[derive(Deserialize)]
#[serde(expecting = "a glTF document")]
struct Header {
    asset: Asset,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

/// The crate's own drops the extensions, which say whether the bytes are compressed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Packed>,
}

/// Where a view's bytes are in compressed form, and how to expand them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "meshopt"), expect(dead_code, reason = "only the decoder reads it"))]
pub(super) struct Packed {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

/// The crate's own requires a node in each channel, which the specification does not.
#[derive(Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    #[serde(default)]
    pub channels: Vec<Channel>,
    #[serde(default)]
    pub samplers: Vec<gltf::json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub node: Option<usize>,
    pub path: String,
}

/// Reads a document's JSON as `P`, which takes the parts that it needs.
pub(super) fn parse<P: DeserializeOwned>(json: &[u8]) -> Result<P, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(json);
    // Some exporters pad a GLB's JSON with zeros, where the specification says spaces.
    let text = text.trim_end_matches('\0');
    let not_gltf = |error| format!("this is not valid glTF: {error}");
    let Asset { version } = serde_json::from_str::<Header>(text).map_err(not_gltf)?.asset;
    if version.split('.').next() != Some("2") {
        return Err(format!("asset.version is {version:?}, and only glTF 2 can be read"));
    }
    serde_json::from_str(text).map_err(not_gltf)
}

impl Document {
    /// Whether an accessor's bytes are compressed, and this build cannot expand them.
    pub fn lacks_decoder(&self, accessor: usize) -> bool {
        let view = self.accessors.get(accessor).and_then(|accessor| accessor.buffer_view);
        view.and_then(|view| self.buffer_views.get(view.value()))
            .is_some_and(|view| view.extensions.meshopt.is_some() && cfg!(not(feature = "meshopt")))
    }
}

/// An item of one of the document's lists, or words for its absence.
pub(super) fn item<'a, I>(list: &'a [I], name: &str, index: usize) -> Result<&'a I, String> {
    list.get(index)
        .ok_or_else(|| format!("there is no {name}[{index}], as the list has {}", list.len()))
}
