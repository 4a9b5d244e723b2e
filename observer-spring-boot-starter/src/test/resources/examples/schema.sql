CREATE TABLE products (code VARCHAR(20) PRIMARY KEY, name TEXT NOT NULL, price INTEGER NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT NOT NULL, amount INTEGER NOT NULL,
                     status TEXT DEFAULT 'NEW' NOT NULL, address TEXT);
CREATE TABLE audit (change_id VARCHAR(60) PRIMARY KEY, operation TEXT, old_row TEXT, new_row TEXT, changed_by TEXT);
CREATE TABLE customer_totals (customer VARCHAR(60) PRIMARY KEY, total INTEGER NOT NULL);
