//! What a video says about itself, and which of that goes into an export.

use std::collections::BTreeMap;

use exif::Tag;

use crate::media::Metadata;

/// As for photos, only what is known to be harmless is passed on.
const KEPT: [&str; 9] =
    ["creation_time", "date", "title", "artist", "author", "copyright", "description", "make", "model"];
const LOCATION: &str = "location";

/// By ffmpeg's names, in lower case.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Tags(BTreeMap<String, String>);

impl From<BTreeMap<String, String>> for Tags {
    fn from(all: BTreeMap<String, String>) -> Self {
        // Phones keep these under names of their own.
        let usual = |key: &str| {
            key.to_lowercase()
                .replace("com.apple.quicktime.", "")
                .replace(".iso6709", "")
                .replace("creationdate", "date")
        };
        // Newer versions of ffmpeg join the values of a tag that a file holds twice.
        let single = |key: &str, value: String| match value.split_once(';') {
            Some((first, second)) if first == second || key == "creation_time" => first.to_owned(),
            _ => value,
        };
        Self(all.into_iter().map(|(key, value)| (usual(&key), single(&key, value))).collect())
    }
}

impl Tags {
    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn has_location(&self) -> bool {
        self.0.contains_key(LOCATION)
    }

    /// Each as `key=value`.
    pub fn for_export(&self, keep_location: bool) -> Vec<String> {
        let keys = KEPT.into_iter().chain(keep_location.then_some(LOCATION));
        keys.filter_map(|key| Some(format!("{key}={}", self.get(key)?))).collect()
    }

    /// For a frame that is exported as a picture.
    pub fn for_still(&self) -> Metadata {
        let mut metadata = Metadata::default();
        for (key, tag) in
            [("make", Tag::Make), ("model", Tag::Model), ("artist", Tag::Artist), ("copyright", Tag::Copyright)]
        {
            self.get(key).into_iter().for_each(|text| metadata.add_text(tag, text.as_bytes()));
        }
        if let Some(time) = self.get("creation_time").and_then(|time| time.get(..19)) {
            metadata.add_text(Tag::DateTimeOriginal, time.replace('-', ":").replace('T', " ").as_bytes());
            metadata.add_text(Tag::OffsetTimeOriginal, b"+00:00");
        }
        metadata
    }
}
