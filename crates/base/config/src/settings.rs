//! The user's settings, then the project's, then the command line's, merged key by key.

use std::collections::BTreeMap;

use hilt_sys::{AbsPath, Dirs};
use parking_lot::Mutex;
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{
    Agent, Content, Error, Scope, SettingsFile, Sources,
    file::deserialize,
    programs::{self, Program},
};

pub struct Settings {
    /// The strongest is last.
    files: Vec<SettingsFile>,
    /// Those files that are the user's own come first.
    user_files: usize,
    lacks_a_file: bool,
    withheld: Vec<Program>,
    overrides: Map<String, Value>,
    merged: Map<String, Value>,
    /// The keys that somebody has asked for. They make up the schema, and the others are probably typing errors.
    known: Mutex<BTreeMap<&'static str, Described>>,
}

struct Described {
    help: &'static str,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

impl Settings {
    /// One agent's settings. A project's could send the user's code to any host, so they count only if it is trusted.
    pub fn load(sources: &Sources, agent: Agent, overrides: Map<String, Value>) -> Result<Self, Error> {
        Self::load_despite(sources, agent, overrides, &mut Err)
    }

    /// Leaves out a file that cannot be read, if `on_fault` lets that pass.
    pub fn load_despite(
        sources: &Sources,
        agent: Agent,
        overrides: Map<String, Value>,
        on_fault: &mut dyn FnMut(Error) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let (mut files, mut user_files, mut lacks_a_file, mut withheld) = (Vec::new(), 0, false, Vec::new());
        for location in sources.find(Content::Settings).into_iter().filter(|location| location.agent == agent).rev() {
            let read = SettingsFile::read(location.path).map(|mut file| {
                if location.scope == Scope::Project {
                    withheld.extend(programs::withhold(&mut file, agent, Content::Settings, &sources.accepted));
                }
                files.push(file);
            });
            lacks_a_file |= read.is_err();
            read.or_else(&mut *on_fault)?;
            if location.scope == Scope::User {
                user_files = files.len();
            }
        }
        if agent == Agent::Hilt {
            withheld.extend(programs::withheld_hooks(sources));
        }
        Ok(Self { lacks_a_file, withheld, ..Self::of(files, user_files, overrides) })
    }

    fn of(files: Vec<SettingsFile>, user_files: usize, overrides: Map<String, Value>) -> Self {
        let mut merged = Map::new();
        for layer in files.iter().map(SettingsFile::values).chain([&overrides]) {
            merge(&mut merged, layer.clone());
        }
        Self {
            files,
            user_files,
            lacks_a_file: false,
            withheld: Vec::new(),
            overrides,
            merged,
            known: Mutex::default(),
        }
    }

    /// What the user's own files and the command line say.
    pub fn without_project(&self) -> Self {
        Self::of(self.files[..self.user_files].to_vec(), self.user_files, self.overrides.clone())
    }

    pub fn has_project_files(&self) -> bool {
        self.files.len() > self.user_files
    }

    /// The strongest of the project's files that sets what `keys` lead to.
    pub fn project_file_with(&self, keys: &[&str]) -> Option<&AbsPath> {
        let (first, rest) = keys.split_first()?;
        let sets_it = |file: &&SettingsFile| {
            file.values().get(*first).and_then(|top| rest.iter().try_fold(top, Value::get)).is_some()
        };
        self.files[self.user_files..].iter().rev().find(sets_it).map(SettingsFile::path)
    }

    /// The project's entries that are left out, because the user has not accepted them as they are.
    pub fn withheld_programs(&self) -> &[Program] {
        &self.withheld
    }

    /// Only after [`load_despite`](Self::load_despite).
    pub fn lacks_a_file(&self) -> bool {
        self.lacks_a_file
    }

    pub fn user_file(dirs: &Dirs) -> AbsPath {
        dirs.config.join("config.json")
    }

    /// The value of a top-level key, or `None` if it is not set or is `null`. `help` describes it in the schema.
    pub fn get<T: DeserializeOwned + JsonSchema>(
        &self,
        key: &'static str,
        help: &'static str,
    ) -> Result<Option<T>, Error> {
        self.declare::<T>(key, help);
        deserialize(key, self.merged.get(key)).map_err(|(keys, problem)| self.error_at(&keys, problem))
    }

    /// Makes a key known, for a feature that reads it from each file by itself.
    pub fn declare<T: JsonSchema>(&self, key: &'static str, help: &'static str) {
        self.known.lock().insert(key, Described { help, schema: SchemaGenerator::subschema_for::<T> });
    }

    pub fn has(&self, key: &str) -> bool {
        self.merged.get(key).is_some_and(|value| !value.is_null())
    }

    /// The value in force, and then that of each file from the strongest down, for a key whose forms do not merge.
    pub fn layers(&self, key: &str) -> impl Iterator<Item = &Value> {
        let of_files = self.files.iter().rev().map(SettingsFile::values);
        [&self.merged].into_iter().chain(of_files).filter_map(move |values| values.get(key))
    }

    pub fn is_from_command_line(&self, key: &str) -> bool {
        self.overrides.contains_key(key)
    }

    /// An error about the setting that `keys` lead to, which names the file and line that set it.
    pub fn error_at(&self, keys: &[impl ToString], problem: impl std::fmt::Display) -> Error {
        let keys: Vec<String> = keys.iter().map(ToString::to_string).collect();
        // Of equally deep matches this takes the last, which is the one in force.
        let found = self.files.iter().filter_map(|file| file.locate(&keys)).max_by_key(|(depth, _)| *depth);
        let found = found.filter(|_| !matches!(&keys[..], [key] if self.is_from_command_line(key)));
        Error::at_key(found.map_or_else(|| "the command line".to_owned(), |(_, place)| place), &keys, problem)
    }

    /// A warning for each key that nothing has asked for so far.
    pub fn unknown(&self) -> impl Iterator<Item = String> {
        let unknown =
            self.merged.keys().filter(|key| *key != "$schema" && !self.known.lock().contains_key(key.as_str()));
        unknown.map(|key| self.error_at(&[key], "no such setting, so it has no effect.").to_string())
    }

    /// The JSON Schema of all keys that have been asked for so far.
    pub fn schema(&self) -> Value {
        let mut generator =
            SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
        let mut properties = Map::from_iter([("$schema".to_owned(), json!({ "type": "string" }))]);
        for (key, Described { help, schema }) in self.known.lock().iter() {
            let mut schema = schema(&mut generator);
            schema.insert("description".to_owned(), json!(help));
            properties.insert((*key).to_owned(), schema.to_value());
        }
        json!({
            "$schema": generator.settings().meta_schema,
            "title": "hilt settings",
            "type": "object",
            "properties": properties,
            "additionalProperties": false,
            // VS Code's keywords for JSON with comments.
            "allowComments": true,
            "allowTrailingCommas": true,
        })
    }
}

/// Objects merge; anything else replaces.
fn merge(base: &mut Map<String, Value>, layer: Map<String, Value>) {
    for (key, value) in layer {
        match (base.get_mut(&key), value) {
            (Some(Value::Object(ours)), Value::Object(theirs)) => merge(ours, theirs),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
