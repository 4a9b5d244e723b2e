CREATE TABLE t (id INTEGER PRIMARY KEY, updated_at TEXT, status INTEGER, item_id INTEGER, width INTEGER, height INTEGER);
INSERT INTO t (id, status, item_id, width, height) VALUES (0, 1, 0, 3, 4);
