//! Reads the graph. Every row passes [`Graph::file`], so nothing of a hidden file comes out, not even an edge to it.

use std::{cell::RefCell, path::Path, rc::Rc};

use hilt_resolve::FileId;
use hilt_sys::{AbsPath, disk::OpenFolder};
use rusqlite::{Connection, Params, Row};
use rustc_hash::FxHashMap;

use crate::{Changes, Control, Edge, File, Kind, Result, Symbol, SymbolId, source, store};

/// Says of an absolute path whether its file must stay out of sight.
pub type Hides = dyn Fn(&Path) -> bool + Send + Sync;

const FILES: &str = "SELECT id, path, mark, hash, language, lines, symbols, left_out FROM files";
/// All but the manifests.
const IS_CODE: &str = "(language != '' OR left_out IS NOT NULL)";

pub struct Graph<'a> {
    database: &'a Connection,
    pub root: &'a AbsPath,
    pub control: Control<'a>,
    /// What this read had to catch up on.
    pub changes: Changes,
    hides: Option<&'a Hides>,
    /// `None` for a hidden one.
    files: RefCell<FxHashMap<FileId, Option<Rc<File>>>>,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(
        database: &'a Connection,
        root: &'a AbsPath,
        hides: Option<&'a Hides>,
        control: Control<'a>,
        changes: Changes,
    ) -> Self {
        Self { database, root, control, changes, hides, files: RefCell::default() }
    }

    /// Those whose paths hold this text, in the order of their paths.
    pub fn files(&self, part: &str) -> Result<Vec<Rc<File>>> {
        let sql = format!("{FILES} WHERE {IS_CODE} AND instr(path, ?) ORDER BY path");
        self.select(&sql, [part], |row| Ok(self.admit(store::file_from(row)?)))
    }

    pub fn file(&self, id: FileId) -> Result<Option<Rc<File>>> {
        if let Some(known) = self.files.borrow().get(&id) {
            return Ok(known.clone());
        }
        Ok(self.select(&format!("{FILES} WHERE id = ?"), [id], |row| Ok(self.admit(store::file_from(row)?)))?.pop())
    }

    pub fn hides(&self, path: &str) -> bool {
        self.hides.is_some_and(|hides| hides(&self.root.join(path)))
    }

    pub fn count_hidden(&self) -> Result<usize> {
        if self.hides.is_some() {
            self.files("")?;
        }
        Ok(self.files.borrow().values().filter(|file| file.is_none()).count())
    }

    /// As it is now. `None` if it can no longer be read.
    pub fn text(&self, file: &File) -> Option<String> {
        source::read(&OpenFolder::new(self.root).ok()?, &file.path).ok()
    }

    pub fn symbol(&self, id: SymbolId) -> Result<Option<Symbol>> {
        if id.is_top_level() {
            return Ok(self.file(id.file())?.as_ref().map(Symbol::top_level));
        }
        Ok(self.symbols("SELECT * FROM symbols WHERE id = ?", [id.0])?.pop())
    }

    /// In any case of ASCII letters.
    pub fn named(&self, name: &str) -> Result<Vec<Symbol>> {
        self.symbols("SELECT * FROM symbols WHERE name = ?", [name])
    }

    /// In the order of the source, parents first.
    pub fn symbols_of(&self, file: &File) -> Result<Vec<Symbol>> {
        let mut symbols = self.symbols("SELECT * FROM symbols WHERE id BETWEEN ? AND ?", store::ids_of(file.id))?;
        symbols.sort_by_key(|symbol| (*symbol.lines.start(), u32::MAX - symbol.lines.end(), symbol.parent.is_some()));
        Ok(symbols)
    }

    pub fn constructors(&self, class: SymbolId) -> Result<Vec<Symbol>> {
        let ((first, last), kind) = (store::ids_of(class.file()), Kind::Constructor.as_str());
        let sql = "SELECT * FROM symbols WHERE id BETWEEN ? AND ? AND parent = ? AND kind = ?";
        self.symbols(sql, (first, last, class.0 as u32, kind))
    }

    /// Those that a file declares for a type of this name from outside it, as a Rust `impl` or a Go receiver does.
    pub fn members_apart(&self, file: FileId, owner: &str) -> Result<Vec<Symbol>> {
        let (first, last) = store::ids_of(file);
        self.symbols(
            "SELECT * FROM symbols WHERE id BETWEEN ? AND ? AND parent IS NULL AND owner = ?",
            (first, last, owner),
        )
    }

    pub fn edges_of(&self, file: &File) -> Result<Vec<Edge>> {
        self.edges("SELECT * FROM edges WHERE id BETWEEN ? AND ?", store::ids_of(file.id))
    }

    /// Those that start at the symbol itself, and not at one inside it.
    pub fn edges_from(&self, source: SymbolId) -> Result<Vec<Edge>> {
        let (first, last) = store::ids_of(source.file());
        self.edges("SELECT * FROM edges WHERE id BETWEEN ? AND ? AND source = ?", (first, last, source.0 as u32))
    }

    pub fn edges_to(&self, target: SymbolId) -> Result<Vec<Edge>> {
        self.edges("SELECT * FROM edges WHERE target = ?", [target.0])
    }

    /// To the file or any of its symbols.
    pub fn edges_into(&self, file: &File) -> Result<Vec<Edge>> {
        self.edges("SELECT * FROM edges WHERE target BETWEEN ? AND ?", store::ids_of(file.id))
    }

    /// For a ranking, and not to be shown: it is quick because it counts those from hidden files too.
    pub fn popularity(&self, target: SymbolId) -> Result<u32> {
        let mut select = self.database.prepare_cached("SELECT count(*) FROM edges WHERE target = ?")?;
        Ok(select.query_row([target.0], |row| row.get(0))?)
    }

    /// The uses of this name on a receiver of unknown type.
    pub fn unresolved(&self, name: &str) -> Result<Vec<Edge>> {
        self.edges("SELECT * FROM edges WHERE target IS NULL AND name = ?", [name])
    }

    pub(crate) fn select<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        mut read: impl FnMut(&Row<'_>) -> Result<Option<T>>,
    ) -> Result<Vec<T>> {
        self.control.check()?;
        let (mut select, mut found) = (self.database.prepare_cached(sql)?, Vec::new());
        let mut rows = select.query(parameters)?;
        while let Some(row) = rows.next()? {
            found.extend(read(row)?);
        }
        Ok(found)
    }

    fn admit(&self, file: File) -> Option<Rc<File>> {
        let mut files = self.files.borrow_mut();
        files.entry(file.id).or_insert_with(|| (!self.hides(&file.path)).then(|| Rc::new(file))).clone()
    }

    fn symbols(&self, sql: &str, parameters: impl Params) -> Result<Vec<Symbol>> {
        self.select(sql, parameters, |row| {
            self.file(SymbolId(row.get(0)?).file())?.map(|file| store::symbol_from(row, file)).transpose()
        })
    }

    fn edges(&self, sql: &str, parameters: impl Params) -> Result<Vec<Edge>> {
        let is_visible = |end: SymbolId| self.file(end.file()).map(|file| file.is_some());
        self.select(sql, parameters, |row| {
            let edge = store::edge_from(row)?;
            Ok((is_visible(edge.source)? && edge.target.map_or(Ok(true), is_visible)?).then_some(edge))
        })
    }
}
