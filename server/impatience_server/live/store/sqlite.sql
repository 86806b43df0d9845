-- The tables of SqliteStore. A missing expires_at_ms means that the row is kept. `shelf` holds the bucket:
-- every release finds the format's version by that column, and so can refuse a file that is too new for it.
CREATE TABLE IF NOT EXISTS logs (
    room TEXT PRIMARY KEY, expires_at_ms INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS logs_by_expiry ON logs (expires_at_ms);

CREATE TABLE IF NOT EXISTS entries (
    room TEXT NOT NULL REFERENCES logs ON DELETE CASCADE,
    n INTEGER NOT NULL, previous TEXT NOT NULL, at_ms INTEGER NOT NULL,
    id TEXT NOT NULL, lane TEXT NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (room, n)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS outages (
    room TEXT NOT NULL REFERENCES logs ON DELETE CASCADE, n INTEGER NOT NULL, outage_ms INTEGER NOT NULL,
    PRIMARY KEY (room, n)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS pulse (only INTEGER PRIMARY KEY CHECK (only = 1), body BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS heads (
    room TEXT NOT NULL REFERENCES logs ON DELETE CASCADE, lane TEXT NOT NULL, id TEXT NOT NULL,
    PRIMARY KEY (room, lane)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS followers (
    room TEXT NOT NULL REFERENCES logs ON DELETE CASCADE, node TEXT NOT NULL, note TEXT NOT NULL,
    PRIMARY KEY (room, node)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS records (
    shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, expires_at_ms INTEGER,
    PRIMARY KEY (shelf, key)
);
CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires_at_ms) WHERE expires_at_ms IS NOT NULL;

CREATE TABLE IF NOT EXISTS ranks (
    shelf TEXT NOT NULL, key TEXT NOT NULL, member TEXT NOT NULL, score REAL NOT NULL,
    PRIMARY KEY (shelf, key, member)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS ranks_in_order ON ranks (shelf, key, score, member);

-- What processes that share the file publish: for one node about a room, or with neither a notice to all.
CREATE TABLE IF NOT EXISTS mail (
    number INTEGER PRIMARY KEY AUTOINCREMENT, at_ms INTEGER NOT NULL, node TEXT, room TEXT, body TEXT
);

CREATE TABLE IF NOT EXISTS epoch (only INTEGER PRIMARY KEY CHECK (only = 1), name TEXT NOT NULL);
