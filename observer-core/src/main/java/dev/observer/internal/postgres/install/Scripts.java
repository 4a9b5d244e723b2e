package dev.observer.internal.postgres.install;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.sql.SqlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;

/** The SQL that installs our schema, for us to run or for a DBA. */
final class Scripts {

    static final int FORMAT = 2;

    /** The format of the oldest release that can still use the schema. */
    private static final int OLDEST_FORMAT = 1;

    /** What a reader of the log needs for logical capture, whichever way it is configured itself. */
    private static final List<String> RELAY_FUNCTIONS = List.of(
            "number_log",
            "read_log",
            "steer_relay",
            "drop_relay_claim",
            "start_relay",
            "lead_relay",
            "store_part",
            "store_relayed",
            "published_at",
            "send_barrier",
            "is_relayed",
            "mark_contexts");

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

    /** It must run in a transaction. */
    String install(boolean schemaExists) {
        return fill((schemaExists ? "" : CREATE_SCHEMA) + SETTINGS + load("format-1") + "\n" + upgrades());
    }

    /** Brings any earlier format up to date, and bears being run again. It must run in a transaction. */
    String upgrade() {
        return fill(SETTINGS + load("begin-upgrade") + "\n" + upgrades());
    }

    /** Tables grow by one script for each format. Functions hold no data, and are simply replaced. */
    private static String upgrades() {
        return Stream.concat(
                        IntStream.rangeClosed(2, FORMAT).mapToObj(format -> "format-" + format),
                        Stream.of("log", "epoch", "capture", "publish", "mend", "follow", "relay", "finish"))
                .map(Scripts::load)
                .collect(joining("\n"));
    }

    /** Lets a role read the log. With {@code mayRepair} it can also put triggers on whatever the installer could. */
    String grant(String role, boolean mayRepair) {
        String functions = Stream.concat(
                        Stream.of(
                                "number_commits",
                                "renew_epoch",
                                "check_timeline",
                                "status",
                                "read_page",
                                "prune",
                                "renew_claim",
                                "settle_claims",
                                "note_secrets",
                                "due",
                                "catalog_version",
                                "newly_claimed",
                                "add_consumer_claim",
                                "drop_consumer_claims"),
                        mayRepair
                                ? Stream.of("mend", "after_ddl", "after_named_ddl", "create_publications")
                                : Stream.of())
                .map(name -> "@schema@." + name)
                .collect(joining(", "));
        return fill("GRANT USAGE ON SCHEMA @schema@ TO %1$s;\nGRANT SELECT ON @schema@.meta, @schema@.tx, @schema@.layout, @schema@.watched, @schema@.secret TO %1$s;\n"
                        + "GRANT SELECT, INSERT, UPDATE, DELETE ON @schema@.consumer, @schema@.lease, @schema@.dead_letter TO %1$s;\n"
                        + "GRANT SELECT, INSERT, UPDATE, DELETE ON @schema@.\"@prefix@$outbox\", @schema@.\"@prefix@$latest\", @schema@.\"@prefix@$inbox\" TO %1$s;\n"
                        + "GRANT EXECUTE ON FUNCTION " + functions + " TO %1$s;\n"
                        + RELAY_FUNCTIONS.stream()
                                .collect(joining(", @schema@.", "GRANT EXECUTE ON FUNCTION @schema@.", " TO %1$s;\n")))
                .formatted(SqlText.quote(role));
    }

    String createPublications() {
        return fill("SELECT @schema@.create_publications();\n");
    }

    /** A whole script that starts with {@code first}, and then gives the claims' tables their triggers. */
    String forDba(String first, List<Claim> claims) {
        String holders =
                claims.stream().map(claim -> "'" + claim.holder() + "'").collect(joining(", "));
        return "BEGIN;\n" + first
                + fill(claims.stream().map(claim -> claim.toSql() + "\n").collect(joining())
                        + "SELECT @schema@.mend_all();\nSELECT @schema@.settle_claims(ARRAY[" + holders
                        + "]::text[]);\nCOMMIT;\n");
    }

    private String fill(String sql) {
        return sql.replace("@schema@", SqlText.quote(prefix))
                .replace("@prefix@", prefix)
                .replace("@relay_functions@", String.join(", ", RELAY_FUNCTIONS))
                .replace("@format@", String.valueOf(FORMAT))
                .replace("@oldest_format@", String.valueOf(OLDEST_FORMAT));
    }

    private static String load(String name) {
        try {
            return new ClassPathResource(name + ".sql", Scripts.class).getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
