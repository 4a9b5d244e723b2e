package dev.observer.internal.postgres.install;

import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the tables whose triggers need mending. It goes through all tables only if the catalog or the claims have changed. */
final class DueTables {

    /** The version leaves out what hardly ever matters, such as a table joining an extension. */
    private static final Duration TRUSTED_FOR = Duration.ofMinutes(10);

    private final Installer installer;
    private volatile @Nullable Scan last;

    /** {@code uncaptured} says that writes may be going unlogged. */
    record Due(long relation, TableName table, boolean uncaptured) {}

    private record Scan(String version, List<Due> due, Deadline trusted) {}

    DueTables(Installer installer) {
        this.installer = installer;
    }

    /** {@code briefly} is the statement that limits waits for locks. */
    List<Due> all(Queries queries, String briefly) throws SQLException {
        Scan known = last;
        // Before the scan, so that what changes during it is found by the next.
        String version = installer.isCurrent(queries)
                ? queries.one(
                        "SELECT @schema@.catalog_version(?)",
                        row -> row.getString(1),
                        known == null ? "" : known.version())
                : null;
        if (version != null
                && known != null
                && !known.trusted().hasPassed()
                && content(version).equals(content(known.version()))) {
            last = new Scan(version, known.due(), known.trusted());
            return known.due();
        }
        boolean noted = noteSecrets(queries, briefly, null);
        List<Due> due = queries.query("SELECT * FROM @schema@.due(NULL)", DueTables::read);
        last = version != null && noted ? new Scan(version, due, Deadline.after(TRUSTED_FOR)) : null;
        return due;
    }

    /** Makes the next call go through all tables. */
    void forget() {
        last = null;
    }

    /** Whether every table that these claims include is as it should be. */
    boolean noneOf(Queries queries, String briefly, List<Claim> claims) throws SQLException {
        List<Long> tables = new ArrayList<>();
        for (Claim claim : claims) {
            tables.addAll(claim.tables(queries));
        }
        String scope = tables.stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
        return noteSecrets(queries, briefly, scope)
                && queries.query("SELECT * FROM @schema@.due(?::oid[])", DueTables::read, scope)
                        .isEmpty();
    }

    private static String content(String version) {
        return version.substring(version.indexOf('|'));
    }

    private static Due read(ResultSet row) throws SQLException {
        return new Due(row.getLong(1), new TableName(row.getString(2), row.getString(3)), row.getBoolean(4));
    }

    private static boolean noteSecrets(Queries queries, String briefly, @Nullable String scope) throws SQLException {
        try {
            queries.write(briefly + "SELECT @schema@.note_secrets(nullif(?, '')::oid[])", Objects.toString(scope, ""));
            return true;
        } catch (SQLException failure) {
            // Someone else is noting the same, and mend() notes its own table's in any case.
            if (!isContention(failure) && !mayBeRace(failure)) {
                throw failure;
            }
            return false;
        }
    }

    /** A lock time-out or a deadlock. */
    static boolean isContention(SQLException failure) {
        return Queries.isState(failure, "55P03", "40");
    }

    /** What DDL that races with ours usually causes. */
    static boolean mayBeRace(SQLException failure) {
        return Queries.isState(failure, "23505", "42P01", "42601", "XX000");
    }
}
