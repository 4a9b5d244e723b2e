package dev.observer.internal.postgres.install;

import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ExcludedColumns;
import dev.observer.internal.support.Deadline;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Finds the tables whose triggers need mending. It goes through all tables only if the catalog has changed or a claim has ended. */
final class DueTables {

    /** The version leaves out what hardly ever matters, such as a table joining an extension. */
    private static final Duration TRUSTED_FOR = Duration.ofMinutes(10);

    private static final Log LOG = LogFactory.getLog(DueTables.class);

    private final Set<String> noticed = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Scan last;

    /** {@code uncaptured} says that writes may be going unlogged. */
    record Due(long relation, TableName table, boolean uncaptured) {}

    /** What {@code catalog_version} returns, in its parts. */
    private record Version(String snapshot, String catalog, String claims) {
        static Version parse(String text) {
            String[] parts = text.split("\\|", -1);
            return new Version(parts[0], parts[1], parts[2]);
        }
    }

    private record Scan(Version version, List<Due> due, Deadline trusted) {}

    /** {@code briefly} is the statement that limits waits for locks. */
    List<Due> all(Queries queries, String briefly) throws SQLException {
        Scan known = last;
        // Before the scan, so that what changes during it is found by the next.
        Version version = queries.one(
                "SELECT @schema@.catalog_version(?)",
                row -> Version.parse(row.getString(1)),
                known == null
                        ? ""
                        : known.version().snapshot() + "|" + known.version().catalog());
        if (known != null
                && !known.trusted().hasPassed()
                && version.catalog().equals(known.version().catalog())
                && (version.claims().equals(known.version().claims())
                        || onlyGainedIntactTables(queries, briefly, known.version()))) {
            last = new Scan(version, known.due(), known.trusted());
            return known.due();
        }
        boolean noted = noteSecrets(queries, briefly, null);
        noticeSuccessors(queries);
        List<Due> due = queries.query("SELECT * FROM @schema@.due(NULL)", DueTables::read);
        last = noted ? new Scan(version, due, Deadline.after(TRUSTED_FOR)) : null;
        return due;
    }

    /** The functions that exclude them run in the application's transactions, which must get no warning. */
    private void noticeSuccessors(Queries queries) throws SQLException {
        queries
                .query(
                        """
                        SELECT split_part(label, chr(31), 1), split_part(label, chr(31), 2), name FROM @schema@.secret s
                        JOIN pg_catalog.pg_attribute a ON attrelid = relation AND a.attnum = s.attnum AND NOT attisdropped
                        GROUP BY label, name HAVING NOT bool_or(label || chr(31) || name LIKE pattern)""",
                        row -> ExcludedColumns.notice(
                                new TableName(row.getString(1), row.getString(2)), row.getString(3)))
                .stream()
                .filter(noticed::add)
                .forEach(LOG::warn);
    }

    /** Makes the next call go through all tables. */
    void forget() {
        last = null;
    }

    private boolean onlyGainedIntactTables(Queries queries, String briefly, Version known) throws SQLException {
        List<String[]> added = queries.query(
                "SELECT * FROM @schema@.newly_claimed(?)",
                row -> (String[]) row.getArray(1).getArray(),
                known.claims());

        return !added.isEmpty() && noneOf(queries, briefly, List.of(added.get(0)));
    }

    /** Whether every table that these patterns of claims include is as it should be. */
    boolean noneOf(Queries queries, String briefly, List<String> patterns) throws SQLException {
        List<Long> tables = PostgresClaim.tablesMatching(patterns, queries);
        String scope = tables.stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
        return noteSecrets(queries, briefly, scope)
                && queries.query("SELECT * FROM @schema@.due(?::oid[])", DueTables::read, scope)
                        .isEmpty();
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
