-- New objects must belong to the owner of the old ones. The lock keeps out other upgrades, and numbering.
SELECT set_config('role', pg_get_userbyid(proowner), true) FROM pg_proc
WHERE pronamespace = '@schema@'::regnamespace AND proname = 'number_commits' AND pg_get_userbyid(proowner) <> current_user;
SET LOCAL lock_timeout = '2s';
LOCK TABLE sequencer IN EXCLUSIVE MODE;
DO $$
BEGIN
    IF @installed_format@ > @format@ OR @installed_revision@ > @revision@ THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'a later release of Observer has upgraded this schema already';
    END IF;
END $$;
