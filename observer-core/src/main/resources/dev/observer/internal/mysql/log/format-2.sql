-- Format 2 is a migration under way. An instance of format 1 does not start on it.

-- It has a row for a format once the scripts up to that one have run to their end.
CREATE TABLE IF NOT EXISTS @.migration (format INT PRIMARY KEY) @options@;

-- A dump of format 1 may have been loaded over a later one.
DELETE FROM @.migration WHERE EXISTS (SELECT 1 FROM @.meta WHERE format < 2);

UPDATE @.meta SET format = 2 WHERE format < 2;
