package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A server's global settings, as far as capture depends on them. */
public record Server(Map<String, String> variables) {

    private static final List<Map.Entry<String, String>> NEEDED = List.of(
            Map.entry("binlog_format", "ROW"),
            Map.entry("binlog_row_image", "FULL"),
            Map.entry("binlog_row_metadata", "FULL"),
            Map.entry("binlog_row_value_options", ""));

    public static Server of(Connection connection) throws SQLException {
        return new Server(
                Fragment.of("""
                SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'server_id', 'server_uuid', 'log_bin',
                  'binlog_format', 'binlog_row_image', 'binlog_row_metadata', 'binlog_row_value_options',
                  'lower_case_table_names', 'innodb_native_foreign_keys', 'enforce_gtid_consistency',
                        'log_slave_updates', 'log_replica_updates')""")
                        .query(connection, row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
                        .stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    public static boolean isReadOnly(Connection connection) throws SQLException {
        return Fragment.of("SELECT @@read_only")
                .query(connection, row -> !row.getString(1).matches("0|OFF"))
                .get(0);
    }

    public boolean isMariadb() {
        return get("version").contains("MariaDB");
    }

    /** Differs between a primary and its replicas. */
    public String identity() {
        return variables.getOrDefault("server_uuid", get("server_id"));
    }

    /** The variable came with the release that moved cascades out of InnoDB, and switches them back there. */
    public boolean logsCascades() {
        return get("innodb_native_foreign_keys").equals("OFF");
    }

    public boolean logsReplicatedChanges() {
        return variables
                .getOrDefault("log_replica_updates", get("log_slave_updates"))
                .equals("ON");
    }

    public boolean enforcesGtidConsistency() {
        return get("enforce_gtid_consistency").equals("ON");
    }

    public boolean storesNamesInLowerCase() {
        return get("lower_case_table_names").equals("1");
    }

    public boolean ignoresCaseOfNames() {
        return !get("lower_case_table_names").equals("0");
    }

    /** A wrong setting gives a {@link ConfigurationException} with the SQL that corrects it. */
    public void requireSettings() {
        List<Map.Entry<String, String>> wrong = NEEDED.stream()
                .filter(needed -> !variables
                        .getOrDefault(needed.getKey(), needed.getValue())
                        .equals(needed.getValue()))
                .toList();
        String options = wrong.stream()
                .map(needed -> "\n  " + needed.getKey() + " = " + needed.getValue())
                .collect(Collectors.joining());
        if (!get("log_bin").equals("ON")) {
            throw new ConfigurationException(
                    "The server keeps no binary log, which is what Observer reads: log_bin is OFF.",
                    "Put this under [mysqld] in its option file, and restart it:\n  log_bin = binlog" + options);
        }
        if (!wrong.isEmpty()) {
            throw new ConfigurationException(
                    wrong.stream()
                            .map(needed -> needed.getKey() + " is " + get(needed.getKey()))
                            .collect(Collectors.joining(
                                    " and ", "The server's binary log lacks what Observer needs: ", ".")),
                    "Have an administrator run this, and then restart the programs that write:"
                            + wrong.stream()
                                    .map(needed -> "\n  SET " + (isMariadb() ? "GLOBAL " : "PERSIST ") + needed.getKey()
                                            + " = '" + needed.getValue() + "';")
                                    .collect(Collectors.joining())
                            + (isMariadb()
                                    ? "\nTo outlast a restart, it also goes under [mysqld] in the option file:"
                                            + options
                                    : ""));
        }
    }

    private String get(String name) {
        return variables.getOrDefault(name, "");
    }
}
