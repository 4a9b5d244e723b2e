-- Format 3. All scripts run again if someone drops one of their tables, so each statement must bear that. An ALTER TABLE
-- that finds its work done is passed over. A new table has "$" after the prefix, and the mark.

UPDATE main."@prefix@_meta" SET oldest_format = 3;
