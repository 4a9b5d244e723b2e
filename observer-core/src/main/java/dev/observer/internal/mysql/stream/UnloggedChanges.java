package dev.observer.internal.mysql.stream;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.binlog.LogCoverage;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives a gap for what the server shows and the binary log does not: a table that was made anew, as by a dump that sets
 * {@code sql_log_bin = 0}, and a database that the log does not cover. It compares the server with the definitions' stamps. A
 * table's is the second in which it was last made or altered, and a database's is its {@link LogCoverage#state}.
 *
 * <p>The server is ahead of the relay, so a difference is judged only at a marker that was committed after it was found.
 */
final class UnloggedChanges {

    private static final Duration LOOK_EVERY = Duration.ofSeconds(5);
    private static final Duration LONGEST_WAIT_FOR_QUIET = Duration.ofHours(1);

    private final BinlogSource source;
    private final Server server;
    private final KnownTables known;
    private final DecodedQueue output;
    private final Map<TableName, String> differences = new HashMap<>();
    private final Map<String, Deadline> waitingForQuiet = new HashMap<>();
    private Deadline nextLook = Deadline.after(Duration.ZERO);
    private long marker;
    private long stampedVersion = -1;

    UnloggedChanges(BinlogSource source, Server server, KnownTables known, DecodedQueue output) {
        this.source = source;
        this.server = server;
        this.known = known;
        this.output = output;
    }

    /** Stamps mean nothing on another server. */
    void forget() {
        known.shapes().forEach((name, shape) -> known.put(name, shape.withStamp("")));
    }

    void lookIfDue() throws SQLException {
        if (!nextLook.hasPassed() || (!differences.isEmpty() && output.marker() < marker)) {
            return;
        }
        differences.clear();
        Map<TableName, String> found = look();
        Set<String> schemas =
                Set.copyOf(found.keySet().stream().map(TableName::schema).toList());
        waitingForQuiet.keySet().retainAll(schemas);
        for (String schema : schemas) {
            if (!found.containsKey(new TableName(schema, "")) && waitsForQuiet(schema)) {
                found.keySet().removeIf(name -> name.schema().equals(schema));
            }
        }
        if (!found.isEmpty()) {
            marker = source.commitMarker();
            differences.putAll(found);
        }
        nextLook = Deadline.after(LOOK_EVERY);
    }

    /** An OPTIMIZE of several tables is logged only after the last, and a dump may still be loading. */
    private boolean waitsForQuiet(String schema) throws SQLException {
        return !waitingForQuiet
                        .computeIfAbsent(schema, key -> Deadline.after(LONGEST_WAIT_FOR_QUIET))
                        .hasPassed()
                && !known.catalog()
                        .call(connection -> Fragment.of(
                                        "SHOW OPEN TABLES FROM ", MysqlSyntax.quote(schema), " WHERE In_use > 0")
                                .query(connection, row -> true))
                        .isEmpty();
    }

    /** Stamps what has no stamp yet, and returns the stamps that differ. */
    private Map<TableName, String> look() throws SQLException {
        LogCoverage coverage = known.catalog().call(connection -> source.coverage(connection, server));
        Map<TableName, String> stamps = new HashMap<>();
        for (String schema : known.catalog().call(MysqlCatalog::schemas)) {
            boolean leftOut = coverage.leavesOut(schema);
            TableName database = new TableName(schema, "");
            if (leftOut && !known.isFollowed(schema) && known.follows(schema)) {
                // The log has not even told of its making.
                stamp(database, LogCoverage.LOGGED);
            }
            if (known.isFollowed(schema)) {
                stamps.put(database, coverage.state(schema));
                if (leftOut || !server.isMariadb()) {
                    known.catalog()
                            .call(connection -> MysqlCatalog.creationTimes(connection, schema))
                            .forEach((table, seconds) -> stamps.put(table, seconds.toString()));
                }
            }
        }
        stamps.forEach((name, stamp) -> {
            TableDefinition shape = known.get(name);
            if (shape != null && shape.stamp().isEmpty()) {
                stamp(name, stamp);
            }
        });
        stampedVersion = known.version();
        stamps.entrySet().removeIf(stamp -> !differs(stamp.getKey(), stamp.getValue()));
        return stamps;
    }

    private boolean differs(TableName name, String stamp) {
        TableDefinition shape = known.get(name);
        if (shape == null || shape.stamp().isEmpty()) {
            return shape == null && known.isFollowed(name.schema());
        }
        // MariaDB's times change with its files' owner or mode.
        return name.table().isEmpty()
                ? !stamp.equals(shape.stamp())
                : !server.isMariadb() && Long.parseLong(stamp) > Long.parseLong(shape.stamp());
    }

    private void stamp(TableName name, String stamp) {
        TableDefinition shape = known.get(name);
        if (shape != null) {
            known.put(name, shape.withStamp(stamp));
        }
    }

    /** Takes note of DDL that the known tables have followed. The catalog has the second in which such a statement began. */
    void after(Tokens statement, String schema, long seconds) {
        Tokens tokens = statement.withoutSettings();
        List<TableName> named =
                tokens.objects(schema, false).stream().map(known::spelt).toList();
        named.stream().filter(table -> known.get(table) == null).forEach(differences::remove);
        if (server.isMariadb()) {
            return;
        }
        String stamp = Long.toString(seconds);
        boolean ifAbsent = tokens.accept("create table if not exists");
        List<TableName> made = ifAbsent || tokens.accept("create table", "alter table")
                ? List.of(known.spelt(tokens.table(schema)))
                : List.of();
        boolean rebuilds = tokens.mentions("rename")
                ? !made.isEmpty()
                : tokens.accept(
                        "optimize",
                        "repair",
                        "drop index",
                        "create index",
                        "create unique",
                        "create fulltext",
                        "create spatial");
        for (TableName table : rebuilds ? named : made) {
            TableDefinition shape = known.get(table);
            if (shape != null && (shape.stamp().isEmpty() || (!ifAbsent && differs(table, stamp)))) {
                stamp(table, stamp);
            }
        }
    }

    /** For the end of a transaction that has a marker. */
    void atMarker() throws SQLException {
        if (stampedVersion != known.version()) {
            // Whoever waits may be an instance that starts. What is loaded from now on must not pass for what it found.
            look();
        }
        if (output.marker() < marker) {
            return;
        }
        for (Map.Entry<TableName, String> difference : differences.entrySet()) {
            if (differs(difference.getKey(), difference.getValue())) {
                report(difference.getKey(), difference.getValue());
            }
        }
        differences.clear();
    }

    private void report(TableName name, String stamp) throws SQLException {
        if (name.table().isEmpty()) {
            output.gap(
                    known.observed().stream()
                            .filter(table -> table.schema().equals(name.schema()))
                            .toList(),
                    "the binary log leaves out changes to database " + name.schema()
                            + ", by binlog_do_db or binlog_ignore_db, or because they arrive by replication");
        } else {
            known.readAgain(name);
            if (known.claims().observes(name)) {
                output.gap(
                        List.of(name),
                        "a table was made anew by statements that the binary log lacks, as by a dump that sets sql_log_bin = 0");
            }
        }
        stamp(name, stamp);
    }
}
