package dev.observer.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.data.jdbc.core.dialect.DialectResolver;
import org.springframework.data.jdbc.core.dialect.JdbcDialect;
import org.springframework.jdbc.core.JdbcTemplate;

/** A database on MySQL or MariaDB, with a login that has just the grants that the manual asks for. */
public final class MysqlDatabase implements ServerDatabase {

    public static final String PASSWORD = "test";

    private final MysqlServer server;
    private final String name;
    private final List<String> users = new ArrayList<>();
    private String options = "";

    public MysqlDatabase() {
        this(MysqlServer.shared());
    }

    public MysqlDatabase(MysqlServer server) {
        this(server, "test_" + UUID.randomUUID().toString().substring(0, 8));
    }

    public MysqlDatabase(MysqlServer server, String name) {
        this.server = server;
        this.name = name;
        server.admin("").execute("CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
        newUser(
                "",
                "ALL ON " + name + ".*",
                "ALL ON " + name + "_observer.*",
                "REPLICATION SLAVE, REPLICATION CLIENT ON *.*");
    }

    /** Adds parameters to its URL. */
    public MysqlDatabase with(String parameters) {
        options += "&" + parameters;
        return this;
    }

    /** The database's name, and its user's. */
    public String name() {
        return name;
    }

    public MysqlServer server() {
        return server;
    }

    public String newUser(String suffix, String... grants) {
        String user = name + suffix;
        server.admin("")
                .batchUpdate(Stream.concat(
                                Stream.of("CREATE USER " + user + " IDENTIFIED BY '" + PASSWORD + "'"),
                                Stream.of(grants).map(grant -> "GRANT " + grant + " TO " + user))
                        .toArray(String[]::new));
        users.add(user);
        return user;
    }

    public boolean isSetTo(String variable, String value) {
        return !admin().queryForList("SHOW VARIABLES WHERE variable_name = ? AND value = ?", variable, value)
                .isEmpty();
    }

    public boolean logsCascades() {
        return isSetTo("innodb_native_foreign_keys", "OFF");
    }

    public JdbcTemplate admin() {
        return server.admin(name);
    }

    /** One of Observer's tables, as SQL. */
    public String own(String table) {
        return name + "_observer.`" + table + "`";
    }

    @Override
    public String url() {
        return url(server.driver(), name);
    }

    public String url(String driver, String user) {
        return url(driver, server.host(), server.port(), user);
    }

    /** Its URL by way of something else on loopback. */
    public String urlVia(int port) {
        return url(server.driver(), "127.0.0.1", port, name);
    }

    private String url(String driver, String host, int port, String user) {
        return "jdbc:" + driver + "://" + host + ":" + port + "/" + name + "?user=" + user + "&password=" + PASSWORD
                + "&allowPublicKeyRetrieval=true" + options;
    }

    @Override
    public String defaultSchema() {
        return name;
    }

    @Override
    public String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    @Override
    public String concat(String first, String second) {
        return "concat(" + first + ", " + second + ")";
    }

    /** The servers limit recursion to a thousand steps. */
    @Override
    public String numbers(int count) {
        return "(WITH RECURSIVE d(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM d WHERE i < 999)"
                + " SELECT high.i * 1000 + low.i + 1 AS i FROM d high, d low"
                + " WHERE high.i * 1000 < " + count + " AND high.i * 1000 + low.i < " + count + " ORDER BY 1 LIMIT "
                + count + ") n";
    }

    @Override
    public String maintenance() {
        return "ANALYZE TABLE t";
    }

    @Override
    public String user() {
        return name;
    }

    @Override
    public TestDatabase withMultipleStatements() {
        return with("allowMultiQueries=true");
    }

    @Override
    public TestDatabase withSnapshotIsolation() {
        return admin().queryForList("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")
                        .isEmpty()
                ? this
                : with("sessionVariables=innodb_snapshot_isolation=ON");
    }

    @Override
    public String collatedTextType() {
        return "VARCHAR(40) COLLATE utf8mb4_unicode_ci";
    }

    @Override
    public Map<String, String> sampleKeys() {
        return Map.ofEntries(
                Map.entry(collatedTextType(), "'b'; 'A'; 'C'; '_'; '\u00e4x'; 'it''s'"),
                Map.entry("VARCHAR(9) CHARACTER SET latin1", "'z'; '\u00e5'; 'B'"),
                Map.entry("DECIMAL(30, 2)", "10; 9.5; -100000000000000000000.01; -100000000000000000000.02"),
                Map.entry("BIGINT UNSIGNED", "18446744073709551615; 18446744073709551614; 1"),
                Map.entry("VARBINARY(4)", "x'ff'; x'00'; x''; x'0000'"),
                Map.entry("DATETIME(3)", "'2020-01-01 00:00:00.001'; '2020-01-01'; '1999-12-31 23:59:59'"),
                Map.entry("DATE", "'2020-01-02'; '2020-01-01'; '1999-12-31'"),
                Map.entry("TIME", "'100:00:00'; '-01:00:00'; '09:00:00'"),
                Map.entry("FLOAT", "0.1; -1e30; 0.3"),
                Map.entry("BIT(9)", "256; 1; 2"),
                Map.entry("ENUM('z', 'b', 'm')", "'m'; 'z'; 'b'"));
    }

    @Override
    public String generatedKey() {
        return "BIGINT AUTO_INCREMENT PRIMARY KEY";
    }

    @Override
    public List<String> timeTypes() {
        return List.of("DATETIME(6)", "DATETIME", "TIMESTAMP", "TIMESTAMP(3)");
    }

    @Override
    public String largeTextType() {
        return "LONGTEXT";
    }

    @Override
    public JdbcDialect springDataDialect() {
        return DialectResolver.getDialect(jdbc());
    }

    @Override
    public long openConnections() {
        return admin().queryForObject(
                        "SELECT count(*) FROM information_schema.processlist WHERE user = ?", Long.class, name);
    }

    @Override
    public String countInstalled() {
        return "SELECT count(*) FROM information_schema.schemata WHERE schema_name = concat(database(), '_observer')";
    }

    @Override
    public String logTable() {
        return own("observer_log");
    }

    @Override
    public String messageTable(String table) {
        return own("observer$" + table);
    }

    @Override
    public void writeUnheard(TestApp app, String statement) {
        admin().batchUpdate("SET binlog_format = STATEMENT", statement);
    }

    @Override
    public AutoCloseable refuseDeadLetters() {
        String alter = "ALTER TABLE " + own("dead_letter");
        execute(alter + " ADD CONSTRAINT refuse CHECK (due < 0)");
        return () -> execute(alter + " DROP CONSTRAINT refuse");
    }

    @Override
    public void forgetOtherRetentions() {
        execute("UPDATE " + own("claim") + " SET retention = 0");
    }

    @Override
    public void expireLeases() {
        if (jdbc().queryForList("SHOW DATABASES").toString().contains("_observer")) {
            execute("DELETE FROM " + own("lease"));
        }
    }

    @Override
    public boolean isInboxInsertWaiting() {
        return !admin().queryForList(
                        "SELECT 1 FROM information_schema.processlist WHERE user = ? AND info LIKE '%INSERT%$inbox%'",
                        name)
                .isEmpty();
    }

    @Override
    public void close() {
        server.admin("")
                .batchUpdate(
                        "DROP DATABASE IF EXISTS " + name,
                        "DROP DATABASE IF EXISTS " + name + "_observer",
                        "DROP USER " + String.join(", ", users));
    }
}
