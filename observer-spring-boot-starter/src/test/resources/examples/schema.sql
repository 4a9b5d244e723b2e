CREATE TABLE products (code VARCHAR(20) PRIMARY KEY, name TEXT NOT NULL, price INTEGER NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT NOT NULL, amount INTEGER NOT NULL,
                     status TEXT DEFAULT 'NEW' NOT NULL, product VARCHAR(20) REFERENCES products (code));
CREATE TABLE audit (change_id VARCHAR(100) PRIMARY KEY, transaction_id VARCHAR(100), changed_at BIGINT,
                    operation VARCHAR(10), old_row TEXT, new_row TEXT, changed_by VARCHAR(255));
