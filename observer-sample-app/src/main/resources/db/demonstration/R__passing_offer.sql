-- Run ${run}. The update is heard with its column, though that is gone by the commit.
ALTER TABLE products ADD COLUMN offer TEXT;
UPDATE products SET offer = 'two for one' WHERE code = 'tea';
ALTER TABLE products DROP COLUMN offer;
