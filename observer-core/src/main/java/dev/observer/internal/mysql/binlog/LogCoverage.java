package dev.observer.internal.mysql.binlog;

import static org.springframework.util.StringUtils.commaDelimitedListToSet;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.support.ConfigurationException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which databases have changes that never reach the binary log: by its filters, or because they arrive by replication and the
 * server does not log those.
 *
 * @param channels the replication that is not logged
 */
public record LogCoverage(Server server, Filter filter, List<Channel> channels) {

    /** The {@link #state} of a database whose changes are all logged. */
    public static final String LOGGED = "logged";

    /** Lists of databases. They change only when the server starts. */
    public record Filter(Set<String> only, Set<String> ignored) {

        public static Filter of(BinlogConnection connection, Server server) throws IOException {
            List<String> status = BinlogStream.status(connection, server);
            return of(status.get(2), status.get(3));
        }

        static Filter of(String only, String ignored) {
            return new Filter(commaDelimitedListToSet(only), commaDelimitedListToSet(ignored));
        }

        boolean passes(String database, Server server) {
            boolean listed = (only.isEmpty() ? ignored : only)
                    .stream()
                            .anyMatch(name -> server.ignoresCaseOfNames()
                                    ? name.equalsIgnoreCase(database)
                                    : name.equals(database));
            return listed != only.isEmpty();
        }
    }

    /**
     * A source that the server replicates.
     *
     * @param progress changes with each transaction that it applies
     * @param tables patterns of the only tables that it applies, if any
     */
    public record Channel(boolean running, String progress, Filter databases, String tables, String ignoredTables) {

        boolean mayWrite(String database, Server server) {
            Set<String> only = commaDelimitedListToSet(tables);
            only.remove("");
            return databases.passes(database, server)
                    && (only.isEmpty()
                            ? commaDelimitedListToSet(ignoredTables).stream()
                                    .noneMatch(pattern -> pattern.endsWith(".%") && isIn(pattern, database))
                            : only.stream().anyMatch(pattern -> isIn(pattern, database)));
        }

        private static boolean isIn(String pattern, String database) {
            return MysqlSyntax.isLike(database, pattern.split("\\.", 2)[0]);
        }
    }

    /** The columns are taken by their places. */
    public static List<Channel> channelsOfMysql(BinlogConnection connection) throws IOException {
        return connection.rows("SHOW REPLICA STATUS").stream()
                .map(row -> new Channel(
                        row.get(11).equals("Yes"),
                        row.get(9).isEmpty() ? "" : row.get(9) + ":" + row.get(21),
                        Filter.of(row.get(12), row.get(13)),
                        row.get(14) + "," + row.get(16),
                        row.get(17)))
                .toList();
    }

    /** By its variables, since the status of its replication needs a further privilege. Galera counts too. */
    public static List<Channel> channelsOfMariadb(Connection connection) throws SQLException {
        Map<String, String> values = new HashMap<>();
        for (String sql : List.of(
                "SHOW GLOBAL VARIABLES WHERE variable_name = 'gtid_slave_pos' OR variable_name LIKE 'replicate%'",
                "SHOW GLOBAL STATUS WHERE variable_name IN ('Slaves_running', 'wsrep_cluster_size')")) {
            Fragment.of(sql)
                    .query(connection, row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
                    .forEach(value -> values.put(value.getKey(), value.getValue()));
        }
        Channel replica = new Channel(
                !values.getOrDefault("Slaves_running", "0").equals("0"),
                values.getOrDefault("gtid_slave_pos", ""),
                Filter.of(values.getOrDefault("replicate_do_db", ""), values.getOrDefault("replicate_ignore_db", "")),
                values.get("replicate_do_table") + "," + values.get("replicate_wild_do_table"),
                values.getOrDefault("replicate_wild_ignore_table", ""));
        boolean clustered = !values.getOrDefault("wsrep_cluster_size", "0").matches("[01]");
        return List.of(replica, new Channel(clustered, clustered ? "cluster" : "", Filter.of("", ""), "", ""));
    }

    /** A text that changes when changes to the database begin or cease to be left out, and whenever replication may have made one. */
    public String state(String database) {
        if (!filter.passes(database, server)) {
            return "filtered";
        }
        String progress = writing(database)
                .map(Channel::progress)
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(" "));
        return progress.isEmpty() ? LOGGED : progress;
    }

    /** Whether its changes are being left out at present. */
    public boolean leavesOut(String database) {
        return !filter.passes(database, server) || writing(database).anyMatch(Channel::running);
    }

    private Stream<Channel> writing(String database) {
        return channels.stream().filter(channel -> channel.mayWrite(database, server));
    }

    /** For a database that it {@link #leavesOut}. */
    public ConfigurationException refusal(String database) {
        if (!filter.passes(database, server)) {
            return new ConfigurationException(
                    "The server leaves database " + database + " out of its binary log.",
                    "Add it to binlog_do_db, or take it out of binlog_ignore_db, in the server's option file.");
        }
        String setting = server.isMariadb() ? "log_slave_updates" : "log_replica_updates";
        return new ConfigurationException(
                "The server is a replica, and " + setting
                        + " is OFF, so its binary log lacks the rows that replication writes to database " + database
                        + ".",
                "Put this under [mysqld] in its option file, and restart it:\n  " + setting
                        + " = ON\nIf the source has no such database, name it in replicate_ignore_db instead.");
    }
}
