-- The stored format, version 2: tables of which only the key is logged.

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'layout'::regclass AND attname = 'keys_only') THEN
        -- Where it is true, a row's text has null for each column outside the key. Otherwise it is null.
        ALTER TABLE layout ADD COLUMN keys_only boolean;
        ALTER TYPE facts ADD ATTRIBUTE keys_only boolean;
    END IF;
END $$;
