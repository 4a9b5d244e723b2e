ALTER TABLE products ADD COLUMN description TEXT;

UPDATE products SET description = 'green leaves from Japan' WHERE code = 'tea';
UPDATE products SET description = 'roasted beans from Kenya' WHERE code = 'coffee';
UPDATE products SET description = 'dark powder from Ghana' WHERE code = 'cocoa';
