-- Flyway starts a new file from here, in place of V1 to V3.
CREATE TABLE products (
    code        TEXT PRIMARY KEY,
    stock       INTEGER NOT NULL,
    description TEXT
);

CREATE TABLE orders (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    customer   TEXT    NOT NULL,
    product    TEXT    NOT NULL REFERENCES products,
    quantity   INTEGER NOT NULL,
    status     TEXT    NOT NULL DEFAULT 'NEW',
    created_at TEXT    NOT NULL,
    updated_at TEXT    NOT NULL,
    note       TEXT
);

CREATE TABLE audit (change_id TEXT PRIMARY KEY, order_id INTEGER NOT NULL, what TEXT NOT NULL, who TEXT);

CREATE TABLE search_index (order_id INTEGER PRIMARY KEY, words TEXT NOT NULL);

INSERT INTO products VALUES
    ('tea', 10000, 'green leaves from Japan'),
    ('coffee', 10000, 'roasted beans from Kenya'),
    ('cocoa', 10000, 'dark powder from Ghana');
