package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database whose owner is an ordinary role, as on a hosted server. */
public final class PostgresDatabase implements TestDatabase {

    public static final String PASSWORD = "test";

    private final PostgresServer server;
    private final String name = "test_" + UUID.randomUUID().toString().substring(0, 8);
    private final List<String> roles = new ArrayList<>();

    public PostgresDatabase() {
        this(PostgresServer.shared());
    }

    public PostgresDatabase(PostgresServer server) {
        this(server, "UTF8");
    }

    public PostgresDatabase(PostgresServer server, String encoding) {
        this.server = server;
        server.admin("postgres")
                .execute("CREATE DATABASE " + name + " OWNER " + newRole("")
                        + " TEMPLATE template0 LOCALE 'C' ENCODING '" + encoding + "'");
        if (PostgresServer.LOGICAL) {
            allowReplication(name);
        }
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
