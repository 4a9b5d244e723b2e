-- Without AUTOINCREMENT, SQLite gives a deleted order's number to the next one. Only a new table can have it.
CREATE TABLE new_orders (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    customer   TEXT    NOT NULL,
    product    TEXT    NOT NULL REFERENCES products,
    quantity   INTEGER NOT NULL,
    status     TEXT    NOT NULL DEFAULT 'NEW',
    created_at TEXT    NOT NULL,
    updated_at TEXT    NOT NULL,
    note       TEXT
);

-- The audit trail knows the numbers of the orders that have been deleted.
INSERT INTO sqlite_sequence (name, seq) SELECT 'new_orders', coalesce(max(order_id), 0) FROM audit;

-- The sqlite3 program checks no foreign keys, so an order may name a product that is not there.
INSERT INTO products (code, stock) SELECT DISTINCT product, 0 FROM orders WHERE product NOT IN (SELECT code FROM products);

INSERT INTO new_orders SELECT id, customer, product, quantity, status, created_at, updated_at, note FROM orders;
DROP TABLE orders;
ALTER TABLE new_orders RENAME TO orders;
