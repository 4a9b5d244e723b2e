-- Format 2.

-- The tables that were dropped or renamed, each with the transaction that did it. A gap must name them too.
CREATE TABLE IF NOT EXISTS main."@prefix@$dropped" (@mark@ name TEXT PRIMARY KEY, tx INTEGER NOT NULL);
