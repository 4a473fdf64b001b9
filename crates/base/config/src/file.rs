//! One settings file: JSON with comments and trailing commas, in UTF-8 or, with a byte order mark, UTF-16.

use std::{collections::HashSet, fmt::Display};

use hilt_sys::AbsPath;
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use crate::Error;

pub(crate) const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub struct SettingsFile {
    path: AbsPath,
    text: String,
    values: Map<String, Value>,
}

impl SettingsFile {
    pub fn read(path: AbsPath) -> Result<Self, Error> {
        let failure = |problem: String| Err(Error::new(&path, problem));
        let text = match hilt_sys::text::read(&path, MAX_BYTES) {
            Err(error) => return failure(format!("cannot read the settings: {error}. Fix the file, or remove it.")),
            Ok(text) if text.contains(['\u{fffd}', '\0']) => {
                return failure("the file is not UTF-8. Save it as UTF-8.".to_owned());
            }
            Ok(text) => text,
        };
        let file = Self { path, text, values: Map::new() };
        Ok(Self { values: file.parse_values()?, ..file })
    }

    pub fn path(&self) -> &AbsPath {
        &self.path
    }

    pub fn values(&self) -> &Map<String, Value> {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut Map<String, Value> {
        &mut self.values
    }

    /// The value of a top-level key in this file alone.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        deserialize(key, self.values.get(key)).map_err(|(keys, problem)| self.error_at(&keys, problem))
    }

    pub fn error_at(&self, keys: &[impl ToString], problem: impl Display) -> Error {
        let keys: Vec<String> = keys.iter().map(ToString::to_string).collect();
        Error::at_key(self.locate(&keys).map_or_else(|| self.path.to_string(), |(_, place)| place), &keys, problem)
    }

    /// How many of `keys` this file spells out, from the top down, and the file and line of the last of those.
    ///
    /// It parses the file again, so it is for messages only.
    pub fn locate(&self, keys: &[String]) -> Option<(usize, String)> {
        let root = self.parse().ok()??;
        let (mut value, mut found) = (&root, None);
        for (depth, key) in keys.iter().enumerate() {
            let child = match value {
                ast::Value::Object(object) => object.get(key).map(|property| &property.value),
                ast::Value::Array(array) => key.parse().ok().and_then(|index: usize| array.elements.get(index)),
                _ => None,
            };
            let Some(child) = child else { break };
            (value, found) = (child, Some((depth + 1, self.place(child.start()))));
        }
        found
    }

    fn parse_values(&self) -> Result<Map<String, Value>, Error> {
        let Some(root) = self.parse()? else { return Ok(Map::new()) };
        if let Some(property) = repeated_list(&root) {
            let problem = "this key is given twice, and the first would be lost. Merge the two.";
            return Err(Error::at_key(self.place(property.start()), &[property.name.as_str().to_owned()], problem));
        }
        let place = self.place(root.start());
        match Value::from(root) {
            Value::Object(values) => Ok(values),
            _ => Err(Error::new(place, "the settings must be one object, in { }.")),
        }
    }

    fn parse(&self) -> Result<Option<ast::Value<'_>>, Error> {
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        match jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &options) {
            Ok(parsed) => Ok(parsed.value),
            Err(error) => Err(Error::new(
                format!("{}:{}:{}", self.path, error.line_display(), error.column_display()),
                format!("not valid JSON: {}. Fix it and run hilt again.", error.kind()),
            )),
        }
    }

    fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path, self.text[..offset].matches('\n').count() + 1)
    }
}

/// A second list or object under one key, as a merge leaves it, would silently replace rules in the first.
fn repeated_list<'a>(value: &'a ast::Value<'a>) -> Option<&'a ast::ObjectProp<'a>> {
    let mut seen = HashSet::new();
    value.as_object()?.properties.iter().find_map(|property| {
        let holds_many = matches!(property.value, ast::Value::Array(_) | ast::Value::Object(_));
        if holds_many && !seen.insert(property.name.as_str()) { Some(property) } else { repeated_list(&property.value) }
    })
}

/// An error comes with the keys that lead to the wrong value.
pub(crate) fn deserialize<T: DeserializeOwned>(
    key: &str,
    value: Option<&Value>,
) -> Result<Option<T>, (Vec<String>, String)> {
    let Some(value) = value else { return Ok(None) };
    serde_path_to_error::deserialize(value).map_err(|error| {
        let below = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } => Some(key.clone()),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        ([key.to_owned()].into_iter().chain(below).collect(), format!("{}.", error.inner()))
    })
}
