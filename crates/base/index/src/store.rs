//! Writes the rows, and reads those that only an update needs. `graph` reads the others.

use std::rc::Rc;

use hilt_resolve::{Confidence, FileId, Key, Relation, Resolved, Target};
use hilt_sqlite::CacheFile;
use hilt_syntax::Visibility;
use rusqlite::{Connection, OptionalExtension, Row, params};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Edge, Error, File, Result, Symbol, SymbolId, fingerprint,
    scan::{Folder, Mark},
    source::Parsed,
};

/// Rises with any change to what is stored that neither the schema nor the resolver's version shows.
const FORMAT: u32 = 2;
const SCHEMA: &str = include_str!("schema.sql");
/// Made after the first build, which is several times faster than keeping them up during it.
const INDEXES: &str = "CREATE INDEX IF NOT EXISTS symbols_by_name ON symbols (name);
                       CREATE INDEX IF NOT EXISTS edges_by_target ON edges (target) WHERE target IS NOT NULL;
                       CREATE INDEX IF NOT EXISTS guesses_by_name ON edges (name) WHERE target IS NULL";
/// Both are stored by position.
const RELATIONS: [Relation; 6] =
    [Relation::Call, Relation::Import, Relation::Inherit, Relation::Override, Relation::TypeUse, Relation::Mention];
const VISIBILITIES: [Visibility; 4] =
    [Visibility::Public, Visibility::Internal, Visibility::Protected, Visibility::Private];

/// A file as it was last read.
pub(crate) struct Known {
    pub(crate) id: FileId,
    pub(crate) mark: Mark,
    pub(crate) hash: i64,
}

pub(crate) fn open(file: &CacheFile) -> Result<Connection> {
    let version = fingerprint((FORMAT, SCHEMA, hilt_resolve::version())) as u32 >> 1 | 1;
    let database = file.open(version, SCHEMA)?;
    database.set_prepared_statement_cache_capacity(32);
    Ok(database)
}

/// `None` before the first build.
pub(crate) fn tree_checksum(database: &Connection) -> Result<Option<u32>> {
    Ok(database.query_row("SELECT checksum FROM tree", [], |row| row.get(0)).optional()?)
}

pub(crate) fn tree(database: &Connection) -> Result<Folder> {
    match checked(database, "SELECT checksum, bytes FROM tree WHERE id = ?", 0)? {
        Some(bytes) => postcard::from_bytes(&bytes).map_err(|_| damaged()),
        None => Ok(Folder::default()),
    }
}

pub(crate) fn save_tree(database: &Connection, tree: &Folder) -> Result<u32> {
    let bytes = postcard::to_stdvec(tree).map_err(|_| damaged())?;
    let checksum = crc32fast::hash(&bytes);
    database.execute("REPLACE INTO tree VALUES (0, ?, ?)", params![checksum, bytes])?;
    Ok(checksum)
}

pub(crate) fn unit(database: &Connection, file: FileId) -> Result<Option<Vec<u8>>> {
    checked(database, "SELECT checksum, bytes FROM units WHERE file = ?", file)
}

pub(crate) fn known(database: &Connection) -> Result<FxHashMap<String, Known>> {
    let mut select = database.prepare("SELECT path, id, mark, hash FROM files")?;
    let rows =
        select.query_map([], |row| Ok((row.get(0)?, Known { id: row.get(1)?, mark: row.get(2)?, hash: row.get(3)? })));
    Ok(rows?.collect::<rusqlite::Result<_>>()?)
}

pub(crate) fn labels(database: &Connection) -> Result<FxHashMap<Key, Vec<FileId>>> {
    let mut labelled = FxHashMap::<_, Vec<_>>::default();
    each_blob(database, "SELECT id, labels FROM files", |file, labels| {
        labels
            .as_chunks()
            .0
            .iter()
            .for_each(|label| labelled.entry(Key::from_le_bytes(*label)).or_default().push(file));
    })?;
    Ok(labelled)
}

/// The files that consulted any of these keys, of which the lower halves are kept.
pub(crate) fn dependents(database: &Connection, keys: &FxHashSet<u32>) -> Result<Vec<FileId>> {
    let mut files = Vec::new();
    each_blob(database, "SELECT file, consulted FROM resolutions", |file, consulted| {
        files
            .extend(consulted.as_chunks().0.iter().any(|key| keys.contains(&u32::from_le_bytes(*key))).then_some(file));
    })?;
    Ok(files)
}

pub(crate) fn set_mark(database: &Connection, file: FileId, mark: Mark) -> Result<()> {
    database.prepare_cached("UPDATE files SET mark = ? WHERE id = ?")?.execute((mark, file))?;
    Ok(())
}

pub(crate) fn remove(database: &Connection, file: FileId) -> Result<()> {
    for rows in ["files WHERE id", "units WHERE file", "resolutions WHERE file", "names WHERE file"] {
        database.prepare_cached(&format!("DELETE FROM {rows} = ?"))?.execute([file])?;
    }
    database.prepare_cached("DELETE FROM symbols WHERE id BETWEEN ? AND ?")?.execute(ids_of(file))?;
    remove_edges(database, file)
}

pub(crate) fn add_left_out(
    database: &Connection,
    path: &str,
    Known { id, mark, hash }: Known,
    why: &str,
) -> Result<()> {
    let mut insert = database.prepare_cached("INSERT INTO files VALUES (?, ?, ?, ?, '', 0, 0, ?, x'')")?;
    insert.execute((id, path, mark, hash, why))?;
    Ok(())
}

pub(crate) fn add(database: &Connection, Known { id, mark, hash }: Known, parsed: &Parsed) -> Result<()> {
    let Parsed { unit, encoded, labels, lines, details, names } = parsed;
    let labels: Vec<u8> = labels.iter().flat_map(|label| label.to_le_bytes()).collect();
    let mut insert = database.prepare_cached("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?)")?;
    insert.execute((id, &unit.path, mark, hash, unit.language(), lines, details.len(), labels))?;
    database.prepare_cached("INSERT INTO units VALUES (?, ?, ?)")?.execute((id, crc32fast::hash(encoded), encoded))?;
    database.prepare_cached("INSERT INTO names VALUES (?, ?)")?.execute((id, names))?;
    let mut declarations: Vec<_> = unit.facts.declarations().zip(details).collect();
    declarations.sort_unstable_by_key(|(found, _)| found.id);
    let mut insert = database.prepare_cached("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for (found, details) in declarations {
        let flags = [details.is_test, found.is_decorated, found.is_implicit, details.is_accessor, details.is_prototype];
        insert.execute(params![
            SymbolId::new(id, found.id).0,
            found.parent,
            found.name,
            found.owner,
            found.kind.as_str(),
            VISIBILITIES.iter().position(|visibility| *visibility == found.visibility),
            found.line,
            found.lines.start(),
            found.lines.end(),
            details.signature,
            flags.into_iter().rfold(0, |bits, flag| bits << 1 | u8::from(flag)),
        ])?;
    }
    Ok(())
}

/// Most files that are resolved again keep their edges, which are then left as they are.
pub(crate) fn set_edges(database: &Connection, file: FileId, resolved: &Resolved) -> Result<()> {
    let rows = resolved.edges.iter().map(|edge| {
        let (target, name, is_inferred) = match &edge.target {
            Target::Symbol { file, symbol, name, confidence } => {
                (Some(SymbolId::new(*file, *symbol).0), name, matches!(confidence, Confidence::Inferred))
            }
            Target::Unresolved { name } => (None, name, false),
        };
        (edge.from, edge.line, RELATIONS.iter().position(|it| *it == edge.relation), target, name, is_inferred)
    });
    let rows: Vec<_> = rows.collect();
    let mut select = database.prepare_cached("SELECT edges_hash FROM resolutions WHERE file = ?")?;
    let (earlier, hash) = (select.query_row([file], |row| row.get::<_, i64>(0)).optional()?, fingerprint(&rows));
    let consulted: Vec<u8> = resolved.consulted.iter().flat_map(|key| (*key as u32).to_le_bytes()).collect();
    database.prepare_cached("REPLACE INTO resolutions VALUES (?, ?, ?)")?.execute((file, hash, consulted))?;
    match earlier {
        Some(earlier) if earlier == hash => return Ok(()),
        Some(_) => remove_edges(database, file)?,
        None => {}
    }
    let mut insert = database.prepare_cached("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for (id, (source, line, relation, target, name, is_inferred)) in (ids_of(file).0..).zip(rows) {
        insert.execute((id, source, line, relation, target, name, is_inferred))?;
    }
    Ok(())
}

pub(crate) fn add_indexes(database: &Connection) -> Result<()> {
    Ok(database.execute_batch(INDEXES)?)
}

pub(crate) fn file_from(row: &Row<'_>) -> Result<File> {
    let (id, path, _, hash, language, lines, symbols, left_out): (_, _, Mark, _, _, _, _, _) = row.try_into()?;
    Ok(File { id, path, language, lines, symbols, left_out, hash })
}

pub(crate) fn symbol_from(row: &Row<'_>, file: Rc<File>) -> Result<Symbol> {
    let (parent, flags): (Option<u32>, u8) = (row.get(1)?, row.get(10)?);
    Ok(Symbol {
        id: SymbolId(row.get(0)?),
        parent: parent.map(|parent| SymbolId::new(file.id, parent)),
        name: row.get(2)?,
        owner: row.get(3)?,
        kind: row.get_ref(4)?.as_str().ok().and_then(|kind| kind.parse().ok()).ok_or_else(damaged)?,
        visibility: *VISIBILITIES.get(row.get::<_, usize>(5)?).ok_or_else(damaged)?,
        line: row.get(6)?,
        lines: row.get(7)?..=row.get(8)?,
        signature: row.get(9)?,
        is_test: flags & 1 != 0,
        is_decorated: flags & 2 != 0,
        is_implicit: flags & 4 != 0,
        is_accessor: flags & 8 != 0,
        is_prototype: flags & 16 != 0,
        file,
    })
}

pub(crate) fn edge_from(row: &Row<'_>) -> Result<Edge> {
    let (id, source, line, relation, target, name, is_inferred): (_, _, _, usize, Option<_>, _, _) = row.try_into()?;
    let (source, relation) =
        (SymbolId::new(SymbolId(id).file(), source), *RELATIONS.get(relation).ok_or_else(damaged)?);
    Ok(Edge { source, line, relation, target: target.map(SymbolId), name, is_inferred })
}

/// The first and the last that a symbol or an edge of the file can have.
pub(crate) fn ids_of(file: FileId) -> (i64, i64) {
    (SymbolId::new(file, 0).0, SymbolId::new(file, u32::MAX).0)
}

pub(crate) fn damaged() -> Error {
    Error::Storage("it is damaged".to_owned())
}

fn remove_edges(database: &Connection, file: FileId) -> Result<()> {
    database.prepare_cached("DELETE FROM edges WHERE id BETWEEN ? AND ?")?.execute(ids_of(file))?;
    Ok(())
}

/// SQLite notices no damage inside a value, and damaged bytes may well decode.
fn checked(database: &Connection, sql: &str, id: u32) -> Result<Option<Vec<u8>>> {
    let row = database.prepare_cached(sql)?.query_row([id], |row| <(u32, Vec<u8>)>::try_from(row)).optional()?;
    row.map(|(checksum, bytes)| (crc32fast::hash(&bytes) == checksum).then_some(bytes).ok_or_else(damaged)).transpose()
}

fn each_blob(database: &Connection, sql: &str, mut take: impl FnMut(FileId, &[u8])) -> Result<()> {
    let mut select = database.prepare(sql)?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        take(row.get(0)?, row.get_ref(1)?.as_blob().map_err(|_| damaged())?);
    }
    Ok(())
}
