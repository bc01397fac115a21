//! A glTF document that is being written.
//!
//! Each item of its lists is kept as text. That takes a tenth of the memory of a tree of values, and leaves whatever
//! we do not edit exactly as the source has it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

/// The lists that are added to or edited.
const LISTS: [&str; 11] = [
    "accessors",
    "animations",
    "bufferViews",
    "buffers",
    "images",
    "materials",
    "meshes",
    "nodes",
    "scenes",
    "skins",
    "textures",
];

/// An object whose values stay as text.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct Object(BTreeMap<String, Box<RawValue>>);

impl Object {
    pub fn get<V: DeserializeOwned>(&self, key: &str) -> Option<V> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.0.insert(key.into(), text(value));
    }

    pub fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub(super) fn text(value: impl Serialize) -> Box<RawValue> {
    to_raw_value(&value).expect("our own values have only text for keys")
}

#[derive(Clone, Debug, Default)]
pub(super) struct Json {
    lists: BTreeMap<&'static str, Vec<Box<RawValue>>>,
    /// Everything else.
    pub top: Object,
}

impl Json {
    /// Fails with the name of a list that is something else.
    pub fn new(mut top: Object) -> Result<Self, &'static str> {
        let mut lists = BTreeMap::new();
        for name in LISTS {
            let Some(list) = top.0.remove(name) else { continue };
            let items: Vec<Box<RawValue>> = serde_json::from_str(list.get()).map_err(|_| name)?;
            if !items.iter().all(|item| item.get().starts_with('{')) {
                return Err(name);
            }
            lists.insert(name, items);
        }
        Ok(Self { lists, top })
    }

    pub fn count(&self, list: &str) -> usize {
        self.lists.get(list).map_or(0, Vec::len)
    }

    /// Gives the item's index.
    pub fn push(&mut self, list: &'static str, item: impl Serialize) -> usize {
        debug_assert!(LISTS.contains(&list));
        let items = self.lists.entry(list).or_default();
        items.push(text(item));
        items.len() - 1
    }

    /// Empties a list, and gives what it had.
    pub fn take(&mut self, list: &str) -> impl Iterator<Item = Object> + use<> {
        self.lists.remove(list).into_iter().flatten().map(|item| object(&item))
    }

    pub fn edit<R>(
        &mut self,
        list: &str,
        index: usize,
        change: impl FnOnce(&mut Object) -> R,
    ) -> Option<R> {
        let item = self.lists.get_mut(list)?.get_mut(index)?;
        let mut edited = object(item);
        let result = change(&mut edited);
        *item = text(edited);
        Some(result)
    }

    /// The document's text, with `buffers` as that list.
    pub fn to_bytes(&self, buffers: &[Object]) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Part<'a> {
            Text(&'a RawValue),
            List(&'a [Box<RawValue>]),
            Buffers(&'a [Object]),
        }
        // glTF allows no empty lists.
        let lists =
            self.lists.iter().filter(|it| !it.1.is_empty()).map(|(key, it)| (*key, Part::List(it)));
        let buffers = (!buffers.is_empty()).then_some(("buffers", Part::Buffers(buffers)));
        let top = self.top.0.iter().map(|(key, it)| (key.as_str(), Part::Text(it)));
        let mut bytes = Vec::new();
        serde_json::Serializer::new(&mut bytes).collect_map(top.chain(buffers).chain(lists))?;
        Ok(bytes)
    }
}

fn object(item: &RawValue) -> Object {
    serde_json::from_str(item.get()).unwrap_or_default()
}
