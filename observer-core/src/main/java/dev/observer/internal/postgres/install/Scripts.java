package dev.observer.internal.postgres.install;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.selection.ExcludedColumns;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.Migrator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The SQL that installs our schema, for us to run or for a DBA. */
final class Scripts {

    /** It rises with every release that changes a function, since only then are the installed ones replaced. */
    static final int REVISION = 1;

    private static final List<String> FUNCTIONS = List.of(
            "log", "epoch", "demand", "order", "pack", "capture", "publish", "exclude", "loss", "mend", "follow",
            "relay", "finish");

    private static final String READER_GRANTS = "GRANT USAGE ON SCHEMA @schema@ TO %1$s;\n"
            + granting("SELECT ON", "meta tx layout watched secret")
            + granting("SELECT, INSERT, UPDATE, DELETE ON", """
                    consumer lease dead_letter failure
                    "@prefix@$outbox" "@prefix@$latest" "@prefix@$inbox"
                    """)
            + granting("EXECUTE ON FUNCTION", """
                    begin_conversion finish_conversion
                    number_commits read_log status prune longest_retention renew_epoch check_timeline message_seq
                    renew_claim settle_claims add_consumer_claim drop_consumer_claims
                    note_secrets due catalog_version newly_claimed
                    renew_demand report_missed unpacked_tables worth_packing
                    steer_relay drop_relay_claim start_relay lead_relay store_part store_relayed
                    published_at read_sorted send_barrier is_relayed mark_contexts
                    """);

    private static final String REPAIR_GRANTS = granting(
            "EXECUTE ON FUNCTION",
            "mend after_ddl after_named_ddl note_copy note_empty_partitions create_publications");

    private static final String SETTINGS =
            "SET LOCAL search_path = @schema@, pg_temp;\nSET LOCAL standard_conforming_strings = on;\n\n";

    // Default privileges may have opened the new schema to other roles.
    private static final String CREATE_SCHEMA = """
            CREATE SCHEMA @schema@;
            DO $$
            DECLARE
                grantee text;
            BEGIN
                FOR grantee IN SELECT DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
                    FROM pg_namespace n, aclexplode(n.nspacl) a WHERE n.nspname = '@prefix@' AND a.grantee <> n.nspowner
                LOOP
                    EXECUTE 'REVOKE ALL ON SCHEMA @schema@ FROM ' || grantee;
                END LOOP;
            END $$;
            """;

    private final String prefix;

    Scripts(String prefix) {
        this.prefix = prefix;
    }

    /** Parts that must run in one transaction. */
    List<String> install(boolean schemaExists) {
        return after((schemaExists ? "" : CREATE_SCHEMA) + SETTINGS + load("format-1"));
    }

    /** The same for any earlier format or revision. They bear being run again. */
    List<String> upgrade() {
        return after(SETTINGS + load("begin-upgrade"));
    }

    /** Tables grow by one script for each format. Functions hold no data, and are simply replaced. */
    private List<String> after(String first) {
        return Stream.of(
                        Stream.of(first),
                        IntStream.rangeClosed(2, Migrator.FORMAT).mapToObj(Scripts::unlessInstalled),
                        FUNCTIONS.stream().map(Scripts::load))
                .flatMap(parts -> parts)
                .map(this::fill)
                .toList();
    }

    private static String unlessInstalled(int format) {
        return "DO $format$ BEGIN IF @installed_format@ < " + format + " THEN\n" + load("format-" + format)
                + "END IF; END $format$;\n";
    }

    /** SQL for the number that one of our constant functions gives, or 0. It needs no privilege. */
    String installed(String function) {
        return "coalesce((SELECT substring(f.prosrc FROM '[0-9]+')::integer FROM pg_catalog.pg_proc f"
                + " JOIN pg_catalog.pg_namespace s ON s.oid = f.pronamespace WHERE s.nspname = '" + prefix
                + "' AND f.proname = 'installed_" + function + "'), 0)";
    }

    /** Lets a role read the log. With {@code mayRepair} it can also put triggers on whatever the installer could. */
    String grant(String role, boolean mayRepair) {
        return fill(READER_GRANTS + (mayRepair ? REPAIR_GRANTS : "")).formatted(SqlText.quote(role));
    }

    private static String granting(String privileges, String names) {
        return Stream.of(names.strip().split("\\s+"))
                .collect(joining(", @schema@.", "GRANT " + privileges + " @schema@.", " TO %1$s;\n"));
    }

    String createPublications() {
        return fill("SELECT @schema@.create_publications();\n");
    }

    /** A whole script that starts with {@code first}, and then gives the claims' tables their triggers. */
    String forDba(String first, List<PostgresClaim> claims) {
        String holders =
                claims.stream().map(claim -> "'" + claim.holder() + "'").collect(joining(", "));
        return "BEGIN;\n" + first
                + fill(claims.stream().map(claim -> claim.toSql() + "\n").collect(joining())
                        + "SELECT @schema@.mend_all();\nSELECT @schema@.settle_claims(ARRAY[" + holders
                        + "]::text[]);\nCOMMIT;\n");
    }

    private String fill(String sql) {
        return sql.replace("@reader_grants@", READER_GRANTS)
                .replace("@repair_grants@", REPAIR_GRANTS)
                .replace("@installed_format@", installed("format"))
                .replace("@installed_revision@", installed("revision"))
                .replace("@schema@", SqlText.quote(prefix))
                .replace("@prefix@", prefix)
                .replace("@copy_affixes@", ExcludedColumns.COPY_AFFIXES)
                .replace("@format@", String.valueOf(Migrator.FORMAT))
                .replace("@revision@", String.valueOf(REVISION));
    }

    private static String load(String name) {
        return Migrator.script(Scripts.class, name);
    }
}
