-- A symbol's or an edge's id has its file's in the upper half. So a file's rows lie together, and a build only appends.

-- One row, once the index is built: the folders as they were last seen.
CREATE TABLE tree (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, bytes BLOB NOT NULL);

CREATE TABLE files (
    id       INTEGER PRIMARY KEY,
    path     TEXT NOT NULL UNIQUE,
    mark     INTEGER NOT NULL,
    hash     INTEGER NOT NULL,
    -- Empty for a manifest, and for a file that is left out.
    language TEXT NOT NULL,
    lines    INTEGER NOT NULL,
    symbols  INTEGER NOT NULL,
    left_out TEXT,
    labels   BLOB NOT NULL
);

-- What the resolver knows of each file, and what it looked at to resolve it.
CREATE TABLE units (file INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, bytes BLOB NOT NULL);
CREATE TABLE resolutions (file INTEGER PRIMARY KEY, edges_hash INTEGER NOT NULL, consulted BLOB NOT NULL);

-- The names of each file's symbols, in the form that a search runs through.
CREATE TABLE names (file INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE symbols (
    id         INTEGER PRIMARY KEY,
    parent     INTEGER,
    name       TEXT NOT NULL COLLATE NOCASE,
    owner      TEXT,
    kind       TEXT NOT NULL,
    visibility INTEGER NOT NULL,
    line       INTEGER NOT NULL,
    first_line INTEGER NOT NULL,
    last_line  INTEGER NOT NULL,
    signature  TEXT NOT NULL,
    flags      INTEGER NOT NULL
);

CREATE TABLE edges (
    id          INTEGER PRIMARY KEY,
    -- The lower half of a symbol's id, or 0 for the top level.
    source      INTEGER NOT NULL,
    line        INTEGER NOT NULL,
    relation    INTEGER NOT NULL,
    -- NULL if only the name is known.
    target      INTEGER,
    name        TEXT NOT NULL,
    is_inferred INTEGER NOT NULL
);
