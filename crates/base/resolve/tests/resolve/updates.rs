//! What keeps the graph current: a file's edges can change only if it consulted a key that has changed.

use hilt_resolve::{InMemory, Resolved, Unit, resolve};

use crate::{fixture, languages};

fn resolve_all(project: &InMemory) -> Vec<Resolved> {
    (0..project.units.len() as u32).map(|file| resolve(project, file)).collect()
}

fn damage(text: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let [one, other] = [0; 2].map(|_| random.usize(..lines.len().max(1)));
    let words: Vec<&str> = text.split(|it: char| !it.is_alphanumeric()).filter(|word| word.len() > 2).collect();
    match (random.u8(..4), lines.is_empty() || words.is_empty()) {
        (_, true) => {}
        (0, _) => _ = lines.remove(one),
        (1, _) => lines.swap(one, other),
        (2, _) => lines.truncate(one),
        _ => return text.replacen(words[one * 7 % words.len()], words[random.usize(..words.len())], 1),
    }
    lines.join("\n")
}

#[test]
fn an_edit_reaches_every_file_whose_edges_it_changes() {
    let edits = std::env::var("SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    for fixture in languages::ALL {
        let files = fixture::files(fixture);
        let mut project: InMemory = files.iter().map(|(path, text)| Unit::new(path, text)).collect();
        let (stored, before): (Vec<_>, _) =
            (project.units.iter().map(|unit| unit.encode()).collect(), resolve_all(&project));
        for seed in 0..edits {
            let mut random = fastrand::Rng::with_seed(seed);
            let edited = random.usize(..files.len());
            let (path, text) = (files[edited].0, damage(&files[edited].1, &mut random));
            let mut units: Vec<Unit> = stored.iter().map(|bytes| Unit::decode(bytes).unwrap()).collect();
            let old = std::mem::replace(&mut units[edited], Unit::new(path, &text));
            let changed = Unit::changed(Some(&old), Some(&units[edited]));
            project = units.into_iter().collect();
            for (file, (before, after)) in before.iter().zip(resolve_all(&project)).enumerate() {
                let is_redone = file == edited || before.consulted.iter().any(|key| changed.contains(key));
                assert!(
                    is_redone || before.edges == after.edges,
                    "{} is stale after {path} became:\n{text}",
                    files[file].0
                );
            }
        }
    }
}

#[test]
fn an_edit_inside_a_function_spares_the_users_of_its_neighbours() {
    let library = |body: &str| Unit::new("lib.py", &format!("def a():\n    {body}\n\ndef b():\n    pass\n"));
    let project: InMemory = [library("pass"), Unit::new("user.py", "from lib import b\nb()\n")].into_iter().collect();
    let changed = Unit::changed(Some(&library("pass")), Some(&library("x = 1\n    return x")));
    assert_eq!(changed.len(), 1);
    assert!(!resolve(&project, 1).consulted.contains(&changed[0]));
}
