package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database whose owner is an ordinary role, as on a hosted server. */
public final class PostgresDatabase implements ServerDatabase {

    public static final String PASSWORD = "test";

    private static final String LOGICAL_PREFIX = "test_logical_";

    private final PostgresServer server;
    private final boolean logical;
    private final String name;
    private final List<String> roles = new ArrayList<>();

    public PostgresDatabase() {
        this(PostgresServer.shared());
    }

    public PostgresDatabase(PostgresServer server) {
        this(server, "UTF8");
    }

    public PostgresDatabase(PostgresServer server, String encoding) {
        this(server, encoding, PostgresServer.LOGICAL);
    }

    private PostgresDatabase(PostgresServer server, String encoding, boolean logical) {
        this.server = server;
        this.logical = logical;
        this.name = (logical ? LOGICAL_PREFIX : "test_")
                + UUID.randomUUID().toString().substring(0, 8);
        server.admin("postgres")
                .execute("CREATE DATABASE " + name + " OWNER " + newRole("")
                        + " TEMPLATE template0 LOCALE 'C' ENCODING '" + encoding + "'");
        if (logical) {
            allowReplication(name);
        }
    }

    /** One whose applications capture by logical decoding, unless they are told otherwise. */
    public static PostgresDatabase logical(PostgresServer server) {
        return logical(server, "UTF8");
    }

    public static PostgresDatabase logical(PostgresServer server, String encoding) {
        return new PostgresDatabase(server, encoding, true);
    }

    /** The name says so, since a second JVM is given only the URL. */
    public static boolean isLogical(String url) {
        return url.contains("/" + LOGICAL_PREFIX);
    }

    public void allowReplication(String role) {
        server.admin("postgres").execute("ALTER ROLE " + role + " REPLICATION");
    }

    /** The database's name, and its owner's. */
    public String name() {
        return name;
    }

    public PostgresServer server() {
        return server;
    }

    /** A role that can log in and has no grants. */
    public String newRole(String suffix) {
        server.admin("postgres").execute("CREATE ROLE " + name + suffix + " LOGIN PASSWORD '" + PASSWORD + "'");
        roles.add(name + suffix);
        return name + suffix;
    }

    public JdbcTemplate admin() {
        return server.admin(name);
    }

    public JdbcTemplate as(String role) {
        return new JdbcTemplate(new DriverManagerDataSource(url(role)));
    }

    public String url(String role) {
        return address(server.host(), server.port()) + "?user=" + role + "&password=" + PASSWORD;
    }

    /** The owner's URL by way of something else on loopback. */
    public String urlVia(int port) {
        return address("127.0.0.1", port) + "?user=" + name + "&password=" + PASSWORD;
    }

    public String address(String host, int port) {
        return "jdbc:postgresql://" + host + ":" + port + "/" + name;
    }

    @Override
    public String url() {
        return url(name);
    }

    @Override
    public String defaultSchema() {
        return "public";
    }

    @Override
    public String user() {
        return name;
    }

    @Override
    public String collatedTextType() {
        return "text COLLATE \"und-x-icu\"";
    }

    @Override
    public Map<String, String> sampleKeys() {
        return Map.ofEntries(
                Map.entry(collatedTextType(), "'b'; 'A'; 'C'; '_'; '\u00e4x'; 'it''s'"),
                Map.entry("numeric", "10; 9.50; -1e20; 'NaN'"),
                Map.entry(
                        "uuid",
                        "'f0000000-0000-0000-0000-000000000000'; '10000000-0000-0000-0000-000000000000'; '80000000-0000-0000-0000-000000000000'"),
                Map.entry("timestamptz", "'2020-01-01 00:00:00.000001+05'; 'infinity'; '0044-03-15 BC'"),
                Map.entry("bytea", "'\\xff'; '\\x00'; ''"),
                Map.entry("char(3)", "'b'; 'a b'; 'a'"),
                Map.entry("interval", "'1 month'; '29 days'; '-1 hour'"),
                Map.entry("float4", "0.1; -1e30; 'Infinity'"),
                Map.entry("inet", "'10.0.0.2'; '9.0.0.0/8'; '::1'"));
    }

    @Override
    public String generatedKey() {
        return "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY";
    }

    @Override
    public List<String> timeTypes() {
        return List.of("TIMESTAMPTZ", "TIMESTAMP", "TIMESTAMPTZ(0)", "TIMESTAMP(3)", "TEXT");
    }

    @Override
    public boolean failureEndsTransaction() {
        return true;
    }

    @Override
    public long openConnections() {
        return admin().queryForObject("SELECT count(*) FROM pg_stat_activity WHERE usename = ?", Long.class, name);
    }

    @Override
    public String countInstalled() {
        return "SELECT count(*) FROM pg_namespace WHERE nspname = 'observer'";
    }

    @Override
    public String logTable() {
        return logical ? "observer.tx" : "observer.log";
    }

    @Override
    public void awaitLogged() {
        if (logical) {
            Long barrier = jdbc().queryForObject("SELECT observer.send_barrier()", Long.class);
            TestApp.eventually(
                    () -> assertThat(jdbc().queryForObject("SELECT observer.is_relayed(?)", Boolean.class, barrier))
                            .isTrue());
        }
    }

    @Override
    public String middleOfTransaction() {
        // A relayed transaction's middle is in another table, from which LogicalStreamTest deletes.
        return logical ? "entries > 0" : "new = '(5000,a)'";
    }

    @Override
    public String messageTable(String table) {
        return "observer.observer$" + table;
    }

    @Override
    public void writeUnheard(TestApp app, String statement) {
        // The excluded column gives the table a trigger under logical decoding too.
        execute("ALTER TABLE t DISABLE TRIGGER ALL", statement);
        app.observer().refreshSchema();
    }

    @Override
    public AutoCloseable refuseDeadLetters() {
        execute("ALTER TABLE observer.dead_letter ADD CONSTRAINT refuse CHECK (false)");
        return () -> execute("ALTER TABLE observer.dead_letter DROP CONSTRAINT refuse");
    }

    @Override
    public void expireLeases() {
        execute("DO $$ BEGIN DELETE FROM observer.lease; EXCEPTION WHEN undefined_table THEN NULL; END $$");
    }

    @Override
    public void forgetOtherRetentions() {
        execute("DELETE FROM observer.claim WHERE retention > '1 minute'");
    }

    @Override
    public boolean isInboxInsertWaiting() {
        return count("pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'") > 0;
    }

    private int count(String from) {
        return jdbc().queryForObject("SELECT count(*) FROM " + from, Integer.class);
    }

    @Override
    public void close() {
        // FORCE does not end a replication stream, and one that was closed may take a moment to give up its slot.
        TestApp.eventually(() -> assertThat(server.admin("postgres")
                        .queryForList(
                                "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE active AND database = ?",
                                name))
                .isEmpty());
        server.admin("postgres").execute("DROP DATABASE " + name + " WITH (FORCE)");
        roles.forEach(role -> server.admin("postgres").execute("DROP ROLE " + role));
    }
}
