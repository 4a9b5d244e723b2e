-- Run ${run}. The update must be heard with the old column, though that is gone by the commit.
UPDATE orders SET note = 'written just before the drop' WHERE id = (SELECT * FROM (SELECT max(id) FROM orders) newest);
ALTER TABLE orders DROP COLUMN note;
ALTER TABLE orders ADD COLUMN note TEXT;
